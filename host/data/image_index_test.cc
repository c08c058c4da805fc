// Which picture a label means, where several have its name.
#include "host/data/testing.h"

namespace ocelli {
namespace {

using Namesakes = SmallSet;

TEST_F(Namesakes, ATieNamesBothAndUsesNeither) {
  for (const char* name : {"north/1.jpg", "south/1.jpg"}) picture(name);
  text("labels.csv", std::string(kCsvHeading) + "1.jpg,cat,20,10,60,50\n");
  EXPECT_EQ(contents(), "? 20");
  EXPECT_EQ(problems(), std::multiset<std::string>{"ambiguous image"});
  expect_said("north/1.jpg or ");
  expect_said("south/1.jpg");
  std::filesystem::copy_file(folder_ / "north/1.jpg", folder_ / "south/1.jpg",
                             std::filesystem::copy_options::overwrite_existing);
  EXPECT_EQ(contents(), "north/1.jpg 20");
}

TEST_F(Namesakes, TwoExtensionsAreATieUnlessTheLabelsSayWhich) {
  for (const char* name : {"a.jpg", "a.png"}) picture(name);
  text("a.xml", voc(kVocBox));
  expect_said("ambiguous image");
  text("a.xml", voc(kVocBox, "<filename>a.png</filename>"));
  EXPECT_EQ(contents(), "a.png 20");
}

TEST_F(Namesakes, TheStatedFolderWins) {
  for (const char* name : {"drawn/a.jpg", "photos/a.jpg"}) picture(name);
  text("xml/a.xml", voc(kVocBox));
  expect_said("ambiguous image");
  for (const char* hint : {"<folder>photos</folder>", R"(<path>C:\me\Photos\a.jpg</path>)"}) {
    text("xml/a.xml", voc(kVocBox, hint));
    EXPECT_EQ(contents(), "photos/a.jpg 20");
  }
}

TEST_F(Namesakes, TheLabelFilesOwnPlaceWins) {
  for (const char* name : {"frames/north/1.jpg", "frames/south/1.jpg"}) picture(name);
  text("tables/south_boxes.csv", std::string(kCsvHeading) + "1.jpg,cat,20,10,60,50\n");
  EXPECT_EQ(contents(), "frames/south/1.jpg 20");
  text("xml/north/1.xml", voc(kVocBox));
  EXPECT_EQ(contents(), "frames/north/1.jpg 20");
}

TEST_F(Namesakes, AnotherFoldersPictureDoesNotStandInForAMissingOne) {
  for (const char* name : {"cam1/images/2.jpg", "cam2/images/1.jpg"}) picture(name);
  text("labels.csv",
       std::string(kCsvHeading) +
           "/old/cam1/images/1.jpg,cat,20,10,60,50\n/old/cam1/images/2.jpg,cat,30,10,60,50\n");
  EXPECT_EQ(contents(), "? 20; cam1/images/2.jpg 30");
}

TEST_F(Namesakes, TwoNamesForOneFileAreATie) {
  picture("1.jpg");
  text("labels.csv",
       std::string(kCsvHeading) + "north/1.jpg,cat,20,10,60,50\nsouth/1.jpg,cat,30,10,60,50\n");
  EXPECT_EQ(contents(), "? 20; ? 30");
  expect_said("ambiguous image: 2");
}

}  // namespace
}  // namespace ocelli
