// The formats that are sequences of frames.
#include "host/data/testing.h"

namespace ocelli {
namespace {

using SequenceFormat = SmallSet;

TEST_F(SequenceFormat, Mot) {
  picture("img1/000001.jpg");
  text("seqinfo.ini", "[Sequence]\nseqLength=1\nimWidth=200\nimHeight=100\n");
  text("gt/gt.txt", "1,5,20,10,40,40,1,1,1\n");
  expect_the_cat("MOTChallenge", "person");
}

TEST_F(SequenceFormat, Co3d) {
  picture("cat/12_34/images/frame000001.jpg");
  picture("cat/12_34/masks/frame000001.png", 200, 100, {20, 10, 60, 50});
  expect_the_cat("CO3D");
}

TEST_F(SequenceFormat, MotFromCvat) {
  picture("img1/frame_000000.PNG");
  text("gt/gt.txt", "1,5,20,10,40,40,1,2,1.0\n");
  text("gt/labels.txt", "dog\ncat");
  expect_the_cat("MOTChallenge");
  EXPECT_EQ(load_dataset(folder_ / "gt/gt.txt").samples.size(), 1U);
}

TEST_F(SequenceFormat, MotThatCountsFromZero) {
  for (const char* name : {"img1/0.jpg", "img1/1.jpg"}) picture(name);
  text("gt/gt.txt", "0,5,20,10,40,40\n1,5,30,10,40,40\n");
  EXPECT_EQ(contents(), "img1/0.jpg 20; img1/1.jpg 30");
  text("gt/gt.txt", "1,5,20,10,40,40\n2,5,30,10,40,40\n");
  EXPECT_EQ(contents(), "img1/0.jpg 20; img1/1.jpg 30");
  text("gt/gt.txt", "1,5,20,10,40,40\n");
  expect_said("frame 1 is taken to be");
}

TEST_F(SequenceFormat, MotBesideItsVideo) {
  video("door.mp4", 3);
  text("gt/gt.txt", "2,5,20,10,40,40\n");
  const std::vector<Sample> samples = inspect().dataset.samples;
  ASSERT_EQ(samples.size(), 2U);
  EXPECT_NEAR(read_image(samples[1].image).pixels[0], grey_of_frame(1), 6);
  EXPECT_EQ(samples[1].objects.size(), 1U);
}

}  // namespace
}  // namespace ocelli
