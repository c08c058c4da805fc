#include "host/data/preview.h"
#include "host/data/testing.h"
#include "host/media/drawn.h"

namespace ocelli {
namespace {

using Load = SmallSet;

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
  EXPECT_EQ(all.images, 5);
  EXPECT_EQ(all.boxes, 5);
  EXPECT_EQ(all.ignored_regions, 1);
  EXPECT_TRUE(keep_split(load_dataset(folder_.path()), Split::kTrain).samples.empty());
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

TEST_F(Load, LeavesOutUnlabelledPicturesAndKeepsBackgrounds) {
  for (const char* name : {"a.png", "b.png", "c.png", "later/d.png"}) picture(name);
  text("classes.txt", "cat");
  text("a.txt", kYoloRow);
  text("b.txt", "");
  EXPECT_EQ(contents(), "a.png 20; b.png");
  expect_said("image without labels: 2");
  text("train.txt", "a.png\nb.png\nc.png");
  EXPECT_EQ(problems().count("missing image"), 0U);
}

TEST_F(Load, SaysWhenMostListedPicturesHaveNoBox) {
  std::string rows = std::string(kCsvHeading) + "0.png,cat,20,10,60,50\n";
  for (int i = 0; i < 6; ++i) picture(fmt::format("{}.png", i));
  for (int i = 1; i < 6; ++i) rows += fmt::format("{}.png,,,,,\n", i);
  text("labels.csv", rows);
  expect_said("5 of the 6 pictures have no box");
}

TEST_F(Load, NamesPicturesInAFormatThatItCannotRead) {
  picture("a.jpg");
  text("classes.txt", "cat");
  for (const char* name : {"a.txt", "b.txt"}) text(name, kYoloRow);
  for (const char* name : {"a.dng", "b.DNG", "c.jxl"}) text(name, "raw");
  EXPECT_EQ(problems(), (std::multiset<std::string>{"unsupported image", "unsupported image"}));
  expect_said("b.DNG: this format is not supported; left out with its 1 boxes");
  expect_said("c.jxl");
}

TEST_F(Load, TakesTheJpegThatWasMadeFromAHeic) {
  picture("a.jpg");
  text("a.HEIC", "the original");
  text("a.xml", voc(kVocBox));
  expect_the_cat("Pascal VOC");
}

TEST_F(Load, NeverReadsDrawings) {
  picture("photos/a.jpg");
  text("annotations/a.xml", voc(kVocBox));
  write_drawing(folder_ / "images/a.jpg", Image(200, 100));
  draw_samples(inspect().dataset, folder_ / "photos", 1);
  expect_the_cat("Pascal VOC");
  EXPECT_EQ(contents(), "photos/a.jpg 20");
  std::filesystem::remove(folder_ / "photos/a.jpg");
  expect_said("Ocelli made");
}

TEST_F(Load, NeverReadsSavedResults) {
  picture("a.jpg");
  text("classes.txt", "cat");
  text("a.txt", kYoloRow);
  const std::string coco =
      R"("categories":[{"id":1,"name":"dog"}],"images":[{"file_name":"a.jpg","id":1}])";
  text("old.json", R"({"annotations":[],)" + coco +
                       R"(,"info":{},"detections":[{"image_id":1,"score":0.5})" + "\n]}\n");
  text("new.json", R"({"info":{"generator":"Ocelli"},"annotations":[],)" + coco + "}");
  text("tracks/cam1.txt", "1,1,20.00,10.00,40.00,40.00,0.9,-1,-1,-1\n");
  expect_the_cat("YOLO");
  EXPECT_ERROR(inspect_dataset(folder_ / "old.json"), "Ocelli wrote this as a result");
}

TEST_F(Load, PointsOutClassesThatLookAlike) {
  picture("a.png");
  text("classes.txt", "cat\nＣａｔ\n");
  text("a.txt", kYoloRow);
  expect_the_cat("YOLO", "cat", "similar classes");
}

TEST_F(Load, SurvivesALinkToItsOwnFolder) {
  picture("a.png");
  text("a.xml", voc(kVocBox));
  std::filesystem::create_directory_symlink(".", folder_ / "again");
  expect_the_cat("Pascal VOC");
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
