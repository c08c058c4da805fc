// The formats that are rows of text.
#include "host/data/testing.h"

namespace ocelli {
namespace {

using TextFormat = SmallSet;

TEST_F(TextFormat, UltralyticsWithAnotherMachinesPaths) {
  picture("images/day/a.png");
  text("labels/day/a.txt",
       "\xEF\xBB\xBF"
       "1\t0,2\t0,3\t0,2\t0,4\r\n\r\n");
  text("set.yml", "path: /content/set\nval: /content/set/images/day\nnames:\n  0: dog\n  1: cat\n");
  expect_the_cat("YOLO");
  EXPECT_TRUE(inspect().own_val);
}

TEST_F(TextFormat, LabelImgYoloOutline) {
  picture("a.bmp");
  text("a.txt", "0 0.1 0.1 0.3 0.2 0.2 0.5");
  text("classes.txt", "cat\n");
  expect_the_cat("YOLO");
}

TEST_F(TextFormat, RoboflowDarknet) {
  picture("train/a.jpg");
  text("train/a.txt", "0 0.2 0.3 0.2 0.4");
  text("train/_darknet.labels", "cat");
  expect_the_cat("YOLO");
}

TEST_F(TextFormat, LabelStudioYolo) {
  picture("images/a.jpg");
  text("labels/a.txt", "0 0.2 0.3 0.2 0.4");
  text("classes.txt", "cat");
  text("notes.json", R"({"categories": [{"id": 0, "name": "cat"}], "info": {"year": 2024}})");
  expect_the_cat("YOLO");
}

TEST_F(TextFormat, CsvFromASpreadsheet) {
  picture("a, b.jpg");
  text("labels.csv",
       "My cats;;\r\nClass;Filename;XMin;YMin;XMax;YMax\r\n;;;\r\ncat;\"a, "
       "b.jpg\";20,0;10;60;50\r\n");
  expect_the_cat("TensorFlow CSV");
}

TEST_F(TextFormat, CsvWithAPastedNameOrGroupedThousands) {
  picture("a.jpg");
  const std::string heading = "filename,class,xmin,ymin,xmax,ymax\n";
  text("labels.csv", heading + "a.jpg,wild\u00A0cat\u00A0,20,10,60,50\n");
  expect_the_cat("TensorFlow CSV", "wild cat");
  text("labels.csv", heading + "a.jpg,cat,20,10,\"1,060\",50\n");
  EXPECT_ERROR(throw_if_fatal(inspect()), "labels.csv:2: save the numbers with no thousands");
}

TEST_F(TextFormat, Carpk) {
  picture("Images/a.png");
  text("Annotations/a.txt", "20 10 60 50 1\n");
  expect_the_cat("CARPK", "car");
}

TEST_F(TextFormat, LabelStudioYoloWithUploadNames) {
  picture("images/my cat (2).jpg");
  text("classes.txt", "cat");
  for (const char* name :
       {"labels/9f8e7d6c-my_cat_2.txt", "labels/01234567__my%20cat%20%282%29.txt"}) {
    text(name, kYoloRow);
    expect_the_cat("YOLO");
    std::filesystem::remove(folder_ / name);
  }
}

TEST_F(TextFormat, ADateIsNoUploadPrefix) {
  picture("images/1.jpg");
  text("labels/1.txt", kYoloRow);
  text("labels/02102026-1.txt", "0 .5 .5 .2 .2");
  EXPECT_EQ(contents(), "? 0; images/1.jpg 20");
}

TEST_F(TextFormat, BlankLinesCountAsClasses) {
  picture("a.jpg");
  text("classes.txt", "\nant\n\n\ncat\ndog\n\n");
  text("a.txt", "3 0.2 0.3 0.2 0.4");
  expect_the_cat("YOLO", "cat", "classes.txt:3: a blank line counts as a class");
}

TEST_F(TextFormat, YoloRowsWithScoresIdsAndKeypoints) {
  picture("a.jpg");
  text("classes.txt", "cat");
  for (const char* tail : {" 0.9", " 17", " 0.9 17", " 0.9 0.9 2 0 0 0"}) {
    text("a.txt", std::string(kYoloRow) + tail);
    expect_the_cat("YOLO");
  }
  text("a.txt", std::string(kYoloRow) + " 0.9 1");
  expect_the_cat("YOLO", "cat", "not for a triangle");
  text("a.txt", "0 .5 .5 .6 .5 .7 1\n0 .1 .1 .3 .1 .3 .5 .1 .5");
  EXPECT_EQ(contents(), "a.jpg 100 20");
  text("a.txt", "0 .5 .5 .6 .5 .7 .9 .3 1\n0 .1 .1 .3 .1 .3 .5 .05 2");
  EXPECT_EQ(contents(), "a.jpg 100 20");
}

TEST_F(TextFormat, YamlWithTrainingSettingsAndListedPictures) {
  for (const char* name : {"a", "b", "c"}) {
    picture(fmt::format("images/{}.jpg", name));
    text(fmt::format("labels/{}.txt", name), kYoloRow);
  }
  text("data.yaml", "epochs: 50\ntrain: [images/a.jpg]\nval:\n- /old/images/b.jpg\n#" +
                        std::string(9000, '-') + "\nnames: [cat]");
  text("runs/args.yaml", "epochs: 50\nval: true\nclass_names: [dog]");
  const Dataset set = inspect().dataset;
  EXPECT_EQ(set.labels, std::vector<std::string>{"cat"});
  EXPECT_EQ(totals_of(set).images_by_split, (std::array<int64_t, 3>{1, 1, 0}));
  EXPECT_EQ(problems(), std::multiset<std::string>{"image in no list"});
}

TEST_F(TextFormat, Kitti) {
  picture("training/image_2/000007.png");
  text("training/calib/000007.txt", "P0: 7 0 6 0 0 7 1 0 0 0 1 0");
  text("training/label_2/000007.txt",
       "wild cat 0.00 0 -1.5 20 10 60 50 1.6 1.6 3.6 -0.6 1.7 46.7 -1.59\n"
       "DontCare -1 -1 -10 100 10 120 50 -1 -1 -1 -1000 -1000 -1000 -10\n");
  text("ImageSets/val.txt", "000007");
  text("ImageSets/test.txt", "000007");
  expect_the_cat("KITTI", "wild cat");
  EXPECT_EQ(inspect().dataset.samples[0].ignored.size(), 1U);
  EXPECT_EQ(inspect().dataset.samples[0].split, Split::kVal);
}

TEST_F(TextFormat, Dota) {
  picture("train/images/P1.png");
  text("data.yaml", "names: [cat]");
  text("train/labelTxt/P1.txt",
       "imagesource:GoogleEarth\r\ngsd:0.14\r\n40 10 60 30 40 50 20 30 cat 1\r\n");
  expect_the_cat("DOTA");
  EXPECT_TRUE(inspect().dataset.samples[0].objects[0].difficult);
  text("train/labelTxt/P1.txt", "40 10 60 30 40 50 20 30 wild cat\n");
  expect_the_cat("DOTA", "wild cat");
}

TEST_F(TextFormat, OpenImages) {
  picture("validation/data/0f3a.jpg");
  text("validation/metadata/classes.csv", "/m/01yrx,cat\n/m/0bt9lr,Dog\n");
  const std::string rows =
      "ImageID,Source,LabelName,Confidence,XMin,XMax,YMin,YMax,IsGroupOf\n0f3a,xclick,/m/"
      "01yrx,1,0.1,0.3,0.1,0.5,1\n";
  text("validation/labels/detections.csv", rows);
  expect_the_cat("Open Images");
  EXPECT_TRUE(inspect().dataset.samples[0].objects[0].crowd);
  text("validation/labels/detections.csv", rows + "77b1,xclick,/m/0bt9lr,1,0,1,0,1,0\n");
  expect_the_cat("Open Images", "cat", "no picture for 1 of its 2 images");
}

TEST_F(TextFormat, CsvInFractionsBesideAListOfClasses) {
  picture("a.jpg");
  text("classes.txt", "cat");
  text("labels.csv", std::string(kCsvHeading) + "a.jpg,cat,0.1,0.1,0.3,0.5\n");
  expect_the_cat("TensorFlow CSV");
  text("labels.csv", std::string(kCsvHeading) + "a.jpg,cat,20,5,10,60,50\n");
  EXPECT_ERROR(throw_if_fatal(inspect()), "labels.csv:2: the row has more fields");
}

}  // namespace
}  // namespace ocelli
