#include "core/vision/size_search.h"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace ocelli {
namespace {

constexpr float kLabelSizes[] = {0.5F, 2};

// The sizes tried on a frame, by a detector that sees objects within a factor 2 of the size tried.
std::vector<float> passes(SizeSearch& search, float truth, int label = 0, int objects = 1) {
  std::vector<float> tried;
  for (float size = search.begin_frame(170); size > 0;) {
    tried.push_back(size);
    const float side = truth * kLabelSizes[label], error = std::abs(std::log2(size / truth));
    std::vector<Detection> found = {{{0, 0, 9 * size, 9 * size}, 0.99F, 0}};  // a false alarm
    if (error <= 1) found.resize(1 + objects, {{0, 0, side, side}, 0.9F - error / 2, label});
    size = search.end_pass(found);
  }
  return tried;
}

TEST(SizeSearch, EndsOnThePriorWhenThatIsCloseEnough) {
  SizeSearch search(20, 0.3F, kLabelSizes);
  EXPECT_EQ(passes(search, 23), (std::vector<float>{160, 80, 40, 20}));
}

TEST(SizeSearch, FindsObjectsOfAnyClassFarFromThePrior) {
  for (const float truth : {11.0F, 33.0F, 70.0F, 200.0F}) {
    for (const int label : {0, 1}) {
      SizeSearch search(20, 0.3F, kLabelSizes);
      EXPECT_NEAR(passes(search, truth, label).back(), truth, 0.01);
    }
  }
}

TEST(SizeSearch, ACrowdSeenFromAboveSparesTheFinerPasses) {
  const auto tried = [](bool from_above, float truth, int objects) {
    SizeSearch search(20, 0.3F, kLabelSizes, from_above);
    return passes(search, truth, 0, objects);
  };
  EXPECT_EQ(tried(true, 45, 10), (std::vector<float>{160, 80, 40}));
  EXPECT_EQ(tried(true, 70, 10), (std::vector<float>{160, 80}));
  EXPECT_NEAR(tried(true, 250, 10).back(), 250, 0.01);
  EXPECT_EQ(tried(true, 70, 2).size(), 5);
  EXPECT_EQ(tried(false, 70, 10).size(), 5);
}

TEST(SizeSearch, FollowsAClimbInOnePassAFrameAndSearchesAgainWhenLost) {
  SizeSearch search(20, 0.3F, kLabelSizes);
  passes(search, 100);
  for (int truth = 100; truth > 30; --truth) {
    const std::vector<float> tried = passes(search, truth);
    ASSERT_EQ(tried.size(), 1);
    ASSERT_NEAR(tried[0], truth, 5);
  }
  passes(search, 150);
  EXPECT_NEAR(passes(search, 150).back(), 150, 0.01);
}

}  // namespace
}  // namespace ocelli
