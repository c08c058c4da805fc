#include "host/data/load.h"

#include <algorithm>
#include <map>
#include <set>

#include "host/base/file.h"
#include "host/data/totals.h"
#include "host/media/drawing.h"
#include "host/testing/testing.h"

namespace ocelli {
namespace {

class Load : public ::testing::Test {
 protected:
  // No two pictures are alike.
  void picture(const std::string& name, int width = 200, int height = 100, Box bright = {}) {
    Image image(width, height);
    for (int bit = 0; bit < 8; ++bit) image.pixels[bit * 24 + 1] = (pictures_ >> bit & 1) * 100;
    ++pictures_;
    if (bright.area() > 0) fill_box(image, bright, kWhite);
    write_image(folder_ / name, image);
  }
  void text(const std::string& name, std::string_view content) {
    write_file(folder_ / name, content);
  }
  Inspection inspect(uint32_t seed = 0) { return inspect_dataset(folder_.path(), seed); }

  // Every layout's test writes one cat at (20, 10)-(60, 50).
  void expect_the_cat(const char* layout, const char* label = "cat") {
    const Inspection found = inspect();
    EXPECT_EQ(found.layout, layout);
    EXPECT_EQ(summary_of(found.problems, 9), "");
    ASSERT_EQ(found.dataset.samples.size(), 1U);
    const Sample& sample = found.dataset.samples[0];
    EXPECT_EQ(std::pair(sample.width, sample.height), std::pair(200, 100));
    EXPECT_FALSE(sample.image.empty());
    ASSERT_EQ(sample.objects.size(), 1U);
    EXPECT_EQ(found.dataset.labels[sample.objects[0].label], label);
    EXPECT_GT(iou(sample.objects[0].box, {20, 10, 60, 50}), 0.999);
  }

  std::multiset<std::string> problems() {
    std::multiset<std::string> kinds;
    for (const Problem& problem : inspect().problems) kinds.insert(problem.kind);
    return kinds;
  }

  static std::string voc(const std::string& box, const std::string& more = "") {
    return "<annotation>" + more + "<object><name>cat</name><bndbox>" + box +
           "</bndbox></object></annotation>";
  }
  static constexpr const char* kVocBox =
      "<xmin>21</xmin><ymin>11</ymin><xmax>60</xmax><ymax>50</ymax>";

  TemporaryFolder folder_;
  int pictures_ = 0;
};

TEST_F(Load, Voc) {
  picture("JPEGImages/a.b.JPG");
  picture("SegmentationClass/a.b.png");
  text("Annotations/a.b.xml", voc(kVocBox, "<filename>stale.jpg</filename>"));
  text("ImageSets/Main/test.txt", "a.b\r\n");
  text("ImageSets/Layout/train.txt", "a.b 1\n");
  expect_the_cat("Pascal VOC");
  EXPECT_EQ(inspect().dataset.samples[0].split, Split::kTest);
}

TEST_F(Load, CocoWithItsPicturesInAFolderOfTheSplitsName) {
  picture("train2017/a.png", 9, 9);
  picture("val2017/a.png");
  text(
      "annotations/instances_val2017.json",
      R"({"images": [{"id": 7, "file_name": "C:\\set\\A.png"}], "categories": [{"id": 3, "name": "cat"}],
           "annotations": [{"image_id": "7", "category_id": 3, "segmentation": [[20, 10, 60, 20, 30, 50]]}]})");
  expect_the_cat("COCO");
  const Dataset one_file = load_dataset(folder_ / "annotations/instances_val2017.json");
  EXPECT_EQ(one_file.samples.at(0).split, Split::kVal);
}

TEST_F(Load, UltralyticsWithAnotherMachinesPaths) {
  picture("images/day/a.png");
  text("labels/day/a.txt",
       "\xEF\xBB\xBF"
       "1\t0,2\t0,3\t0,2\t0,4\r\n\r\n");
  text("set.yml", "path: /content/set\nval: /content/set/images/day\nnames:\n  0: dog\n  1: cat\n");
  expect_the_cat("YOLO");
  EXPECT_TRUE(inspect().own_val);
}

TEST_F(Load, LabelImgYoloOutline) {
  picture("a.bmp");
  text("a.txt", "0 0.1 0.1 0.3 0.2 0.2 0.5");
  text("classes.txt", "cat\n");
  expect_the_cat("YOLO");
}

TEST_F(Load, RoboflowDarknet) {
  picture("train/a.jpg");
  text("train/a.txt", "0 0.2 0.3 0.2 0.4");
  text("train/_darknet.labels", "cat");
  expect_the_cat("YOLO");
}

TEST_F(Load, LabelStudioYolo) {
  picture("images/a.jpg");
  text("labels/a.txt", "0 0.2 0.3 0.2 0.4");
  text("classes.txt", "cat");
  text("notes.json", R"({"categories": [{"id": 0, "name": "cat"}], "info": {"year": 2024}})");
  expect_the_cat("YOLO");
}

TEST_F(Load, CvatTurnedBox) {
  picture("images/a.png");
  text("annotations.xml", R"(<annotations><image name="a.png" width="200" height="100">
    <box label="cat" xtl="20" ytl="10" xbr="60" ybr="50" rotation="90"/></image></annotations>)");
  expect_the_cat("CVAT");
}

TEST_F(Load, CvatVideo) {
  picture("images/frame_000003.PNG");
  text("annotations.xml", R"(<annotations><track label="cat">
    <polygon frame="3" outside="0" points="20,10;60,10;60,50"/>
    <polygon frame="4" outside="1" points="0,0;1,1"/></track></annotations>)");
  expect_the_cat("CVAT");
}

TEST_F(Load, LabelMeRectangleDrawnUpwards) {
  picture("a.jpg");
  text("a.json", R"({"shapes": [{"label": "cat", "shape_type": "rectangle",
                     "points": [[60, 50], [20, 10]]}], "imagePath": "a.jpg"})");
  expect_the_cat("LabelMe");
}

TEST_F(Load, EdgeImpulse) {
  picture("testing/a.jpg");
  const std::string box = R"([{"label": "cat", "x": 20, "y": 10, "width": 40, "height": 40}])";
  text("testing/bounding_boxes.labels", R"({"boundingBoxes": {"a.jpg": )" + box + "}}");
  text("info.labels", R"({"files": [{"path": "testing/a.jpg", "boundingBoxes": )" + box + "}]}");
  expect_the_cat("Edge Impulse");
}

TEST_F(Load, CsvFromASpreadsheet) {
  picture("a, b.jpg");
  text("labels.csv",
       "My cats;;\r\nClass;Filename;XMin;YMin;XMax;YMax\r\n;;;\r\ncat;\"a, "
       "b.jpg\";20,0;10;60;50\r\n");
  expect_the_cat("TensorFlow CSV");
}

TEST_F(Load, CsvWithAPastedNameOrGroupedThousands) {
  picture("a.jpg");
  const std::string heading = "filename,class,xmin,ymin,xmax,ymax\n";
  text("labels.csv", heading + "a.jpg,wild\u00A0cat\u00A0,20,10,60,50\n");
  expect_the_cat("TensorFlow CSV", "wild cat");
  text("labels.csv", heading + "a.jpg,cat,20,10,\"1,060\",50\n");
  EXPECT_ERROR(throw_if_fatal(inspect()), "labels.csv:2: save the numbers with no thousands");
}

TEST_F(Load, Mot) {
  picture("img1/000001.jpg");
  text("seqinfo.ini", "[Sequence]\nseqLength=1\nimWidth=200\nimHeight=100\n");
  text("gt/gt.txt", "1,5,20,10,40,40,1,1,1\n");
  expect_the_cat("MOTChallenge", "person");
}

TEST_F(Load, Carpk) {
  picture("Images/a.png");
  text("Annotations/a.txt", "20 10 60 50 1\n");
  expect_the_cat("CARPK", "car");
}

TEST_F(Load, Co3d) {
  picture("cat/12_34/images/frame000001.jpg");
  picture("cat/12_34/masks/frame000001.png", 200, 100, {20, 10, 60, 50});
  expect_the_cat("CO3D");
}

TEST_F(Load, ScalesBoxesToAResizedPicture) {
  picture("a.jpg", 100, 50);
  text("a.xml", voc(kVocBox, "<size><width>200</width><height>100</height></size>"));
  EXPECT_EQ(iou(inspect().dataset.samples[0].objects[0].box, {10, 5, 30, 25}), 1);
  EXPECT_EQ(problems(), std::multiset<std::string>{"wrong image size"});
}

TEST_F(Load, TurnsBoxesDrawnWithoutTheExifRotation) {
  const std::string exif{
      "\xFF\xE1\0\x1C"
      "Exif\0\0"
      "MM\0*\0\0\0\x08"
      "\0\x01"
      "\x01\x12\0\x03\0\0\0\x01\0?",
      30};
  text("a.xml", voc(kVocBox, "<size><width>200</width><height>100</height></size>"));
  for (const char orientation : {5, 6, 7, 8}) {
    picture("a.jpg", 200, 100, {20, 10, 60, 50});
    const std::vector<uint8_t> bytes = read_file(folder_ / "a.jpg");
    std::string jpeg(bytes.begin(), bytes.end());
    jpeg.insert(2, exif + std::string(6, 0));
    jpeg[5] += 6;
    jpeg[2 + 29] = orientation;
    text("a.jpg", jpeg);

    const Sample sample = inspect().dataset.samples.at(0);
    const Image image = read_image(sample.image);
    ASSERT_EQ(std::pair(sample.width, sample.height), std::pair(image.width, image.height));
    const Box box = sample.objects.at(0).box;
    const int x = box.centre_x(), y = box.centre_y();
    EXPECT_GT(image.pixels.at(3 * (y * image.width + x)), 200);
  }
}

TEST_F(Load, ReportsAllThatItMendsOrLeavesOut) {
  text("classes.txt", "cat\nDontCare\n");
  for (const char* name : {"train/a.png", "train/bare.png", "val/gone.png"}) picture(name);
  std::filesystem::copy(folder_ / "train/a.png", folder_ / "val/copy.png");
  text("train/broken.png", "not a picture");
  text("train/a.txt",
       "0 .5 .5 0 .2\n0 .9 .5 .4 .2\n0 1.5 .5 .2 .2\n7 .5 .5 .2 .2\n1 .2 .2 .1 .1\n");
  for (const char* name : {"train/gone.txt", "train/broken.txt", "val/copy.txt"})
    text(name, "0 .5 .5 .2 .2");
  text("val/gone.txt", "");
  EXPECT_EQ(problems(),
            (std::multiset<std::string>{"empty box", "box out of frame", "box out of frame",
                                        "unnamed class", "missing image", "unreadable image",
                                        "image without labels", "duplicate across splits"}));
  const Totals all = totals_of(inspect().dataset);
  EXPECT_EQ(all.images, 6);
  EXPECT_EQ(all.boxes, 5);
  EXPECT_EQ(all.ignored_regions, 1);
  const Dataset training = keep_split(load_dataset(folder_.path()), Split::kTrain);
  ASSERT_EQ(training.samples.size(), 1U);
  EXPECT_EQ(training.samples[0].image.filename(), "bare.png");
}

TEST_F(Load, RefusesLabelsThatItCannotRead) {
  EXPECT_ERROR(inspect(), "found no labels");
  picture("a.png");
  text("a.txt", "0 .5 .5 .2 .2\n0 .5 half .2 .2\n");
  EXPECT_ERROR(load_dataset(folder_.path()), "a.txt:2: expected the numbers");
  text("a.txt", "0 50 50 20 20\n");
  EXPECT_ERROR(load_dataset(folder_.path()), "in pixels");
  text("a.txt", "0 .5 .5 .2 .2\n\xE9");
  EXPECT_ERROR(load_dataset(folder_.path()), "a.txt:2: the text encoding is not UTF-8");
  text("a.json", R"({"images": [{"file_name": )" + std::string(100'000, '['));
  EXPECT_ERROR(load_dataset(folder_.path()), "a.json: not valid JSON");
  text("a.xml", "<annotation>\n<object>");
  EXPECT_ERROR(load_dataset(folder_.path()), "a.xml:2: not valid XML");
}

TEST_F(Load, AnEmptiedLabelFileIsNoBackground) {
  picture("a.png");
  picture("b.png");
  text("a.xml", voc(kVocBox));
  text("b.xml", "");
  EXPECT_ERROR(load_dataset(folder_.path()), "b.xml:1: not valid XML");
}

TEST_F(Load, SurvivesALinkToItsOwnFolder) {
  picture("a.png");
  text("a.xml", voc(kVocBox));
  std::filesystem::create_directory_symlink(".", folder_ / "again");
  expect_the_cat("Pascal VOC");
}

TEST_F(Load, SeededSplitKeepsCopiesTogetherAndRareClassesInTraining) {
  for (int i = 0; i < 40; ++i) {
    const std::string name = std::to_string(i / 2) + "_png.rf." + std::to_string(i);
    picture(name + ".png");
    text(name + ".txt", i == 0 ? "1 .5 .5 .2 .2" : "0 .5 .5 .2 .2");
  }
  std::set<std::string> different;
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const Dataset dataset = inspect(seed).dataset;
    EXPECT_EQ(totals_of(dataset).images_by_split, (std::array<int64_t, 3>{32, 8, 0}));
    EXPECT_EQ(dataset.samples[0].split, Split::kTrain);
    for (int i = 0; i < 40; i += 2)
      EXPECT_EQ(dataset.samples[i].split, dataset.samples[i + 1].split);
    EXPECT_EQ(training_fingerprint(dataset), training_fingerprint(inspect(seed).dataset));
    different.insert(training_fingerprint(dataset));
  }
  EXPECT_GT(different.size(), 15U);
}

TEST_F(Load, KeepsSomeClassesUnderTheGivenNames) {
  picture("a.png");
  text("classes.txt", "Dog\nTraffic Light\n");
  text("a.txt", "0 .5 .5 .2 .2\n1 .5 .5 .2 .2");
  const Dataset kept = keep_classes(inspect().dataset, std::vector<std::string>{"traffic_light"});
  EXPECT_EQ(kept.labels, std::vector<std::string>{"traffic_light"});
  EXPECT_EQ(totals_of(kept).boxes_by_class, std::vector<int64_t>{1});
  EXPECT_ERROR(keep_classes(kept, std::vector<std::string>{"cow"}), "no class 'cow'");
}

}  // namespace
}  // namespace ocelli
