// VOC and CVAT.
#include "host/data/testing.h"

namespace ocelli {
namespace {

using XmlFormat = SmallSet;

TEST_F(XmlFormat, Voc) {
  picture("JPEGImages/a.b.JPG");
  picture("SegmentationClass/a.b.png");
  text("Annotations/a.b.xml", voc(kVocBox, "<filename>stale.jpg</filename>"));
  text("ImageSets/Main/test.txt", "a.b\r\n");
  text("ImageSets/Layout/train.txt", "a.b 1\n");
  expect_the_cat("Pascal VOC");
  EXPECT_EQ(inspect().dataset.samples[0].split, Split::kTest);
}

TEST_F(XmlFormat, CvatTurnedBox) {
  picture("images/a.png");
  text("annotations.xml", R"(<annotations><image name="a.png" width="200" height="100">
    <box label="cat" xtl="20" ytl="10" xbr="60" ybr="50" rotation="90"/></image></annotations>)");
  expect_the_cat("CVAT");
}

TEST_F(XmlFormat, CvatVideo) {
  picture("images/frame_000003.PNG");
  text("annotations.xml", R"(<annotations><track label="cat">
    <polygon frame="3" outside="0" points="20,10;60,10;60,50"/>
    <polygon frame="4" outside="1" points="0,0;1,1"/></track></annotations>)");
  expect_the_cat("CVAT");
}

TEST_F(XmlFormat, VocFromToolsThatCountFromZero) {
  picture("a.jpg");
  for (const char* heading :
       {"<owner><name>Label Studio</name></owner>",
        "<source><annotation>Unknown</annotation><image>Unknown</image></source>"}) {
    text("a.xml", voc("<xmin>20</xmin><ymin>10</ymin><xmax>60</xmax><ymax>50</ymax>", heading));
    expect_the_cat("Pascal VOC");
  }
}

TEST_F(XmlFormat, VocInTheEncodingThatItDeclares) {
  picture("a.jpg");
  std::string body = voc(kVocBox);
  body.replace(body.find("cat"), 3, "\x94\x4C");
  text("a.xml", R"(<?xml version="1.0" encoding="Shift_JIS"?>)" + body);
  expect_the_cat("Pascal VOC", "猫");
  text("a.xml", body);
  EXPECT_ERROR(throw_if_fatal(inspect()), "a.xml: a class name is not in the encoding");
  text("a.xml", voc(kVocBox, "<path>D:\\\x94\x4C\\a.jpg</path>"));
  expect_the_cat("Pascal VOC");
}

TEST_F(XmlFormat, CvatProjectWithTheSameNamesInEachSubset) {
  std::string images, tracks;
  int left = 0;
  for (const char* subset : {"gate", "Validation", "yard"}) {
    picture(fmt::format("images/{}/frame_000000.PNG", subset));
    const std::string box = fmt::format(
        R"(<box label="cat" frame="0" xtl="{}" ytl="1" xbr="90" ybr="9"/>)", left += 10);
    images += fmt::format(R"(<image name="frame_000000" subset="{}">{}</image>)", subset, box);
    tracks +=
        fmt::format(R"(<track label="cat" task_id="{}" subset="{}">{}</track>)", left, subset, box);
  }
  for (const std::string& body : {images, tracks}) {
    text("annotations.xml", "<annotations>" + body + "</annotations>");
    for (const char* part : {"gate/frame_000000.PNG 10", "Validation/frame_000000.PNG 20",
                             "yard/frame_000000.PNG 30"}) {
      EXPECT_PRED_FORMAT2(::testing::IsSubstring, part, contents());
    }
    EXPECT_TRUE(inspect().own_val);
    EXPECT_TRUE(problems().empty());
  }
}

TEST_F(XmlFormat, CvatFrameBetweenTracksIsABackground) {
  for (int i = 0; i < 3; ++i) picture(fmt::format("images/frame_{:06}.PNG", i));
  text("annotations.xml", R"(<annotations><track label="cat">
    <box frame="2" xtl="20" ytl="10" xbr="60" ybr="50"/></track></annotations>)");
  EXPECT_EQ(contents(),
            "images/frame_000000.PNG; images/frame_000001.PNG; images/frame_000002.PNG 20");
}

TEST_F(XmlFormat, CvatTakesFramesFromItsVideo) {
  video("door.mp4", 8);
  video("other.mp4", 2);
  const auto labels = [&](const char* last) {
    text("annotations.xml", fmt::format(R"(<annotations><meta><task><start_frame>2</start_frame>
      <stop_frame>6</stop_frame><frame_filter>step=2</frame_filter><source>door.mp4</source></task></meta>
      <track label="cat"><box frame="2" xtl="20" ytl="10" xbr="60" ybr="50"/>
      <box frame="{}" xtl="30" ytl="10" xbr="60" ybr="50"/></track></annotations>)",
                                        last));
  };
  labels("6");
  for (int run = 0; run < 2; ++run) {
    const Inspection found = inspect();
    EXPECT_EQ(summary_of(found.problems, 9), "");
    ASSERT_EQ(found.dataset.samples.size(), 3U);
    for (int i = 0; i < 3; ++i) {
      EXPECT_NEAR(read_image(found.dataset.samples[i].image).pixels[0], grey_of_frame(2 + 2 * i),
                  6);
      EXPECT_EQ(found.dataset.samples[i].objects.size(), i == 1 ? 0U : 1U);
    }
  }
  labels("9999999");
  expect_said("found no picture 'frame_9999999'");
}

}  // namespace
}  // namespace ocelli
