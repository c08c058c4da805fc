#include "core/fusion/zones/counting.h"

#include <gtest/gtest.h>

#include <vector>

namespace ocelli::fusion {
namespace {

const Shape kLine = {{{0, 100}, {200, 100}}, 2};
const Shape kZone = {{{0, 0}, {200, 0}, {200, 200}, {100, 100}, {0, 200}}, 5};

class Counting : public ::testing::Test {
 protected:
  void step(float x, float y, ObjectId id = 1, int32_t label = 0) {
    const FusedObject object = {{{x - 10, y - 50, x + 10, y}, 0.9F, label}, id, 1, false, true};
    counter_.update(now_ += 200, {&object, 1});
  }
  std::vector<uint32_t> counts() const {
    return {counter_.counts(0).in, counter_.counts(0).out, counter_.counts(0).inside};
  }
  // What appears from now on was not there from the start.
  void SetUp() override {
    counter_.update(now_ - 5000, {});
    counter_.update(now_, {});
  }
  using Expected = std::vector<uint32_t>;

  Counter counter_;
  Millis now_ = 0xFFFFFC00;
};

TEST_F(Counting, ALineCountsEachWayAndIgnoresJitter) {
  ASSERT_TRUE(counter_.add(kLine).ok());
  for (const float y : {80, 98, 102, 97, 103, 120}) step(50, y);
  EXPECT_EQ(counts(), (Expected{1, 0, 0}));
  step(50, 80);
  EXPECT_EQ(counts(), (Expected{1, 1, 0}));
}

TEST_F(Counting, GoingRoundALineIsNotCrossingIt) {
  ASSERT_TRUE(counter_.add(kLine).ok());
  for (const Point p : {Point{190, 80}, {220, 90}, {220, 110}, {190, 120}}) step(p.x, p.y);
  EXPECT_EQ(counts(), (Expected{0, 0, 0}));
}

TEST_F(Counting, AZoneFollowsItsOutlineAndLetsGoOfWhatVanishes) {
  ASSERT_TRUE(counter_.add(kZone).ok());
  step(100, 150);  // in the notch
  EXPECT_EQ(counts(), (Expected{0, 0, 0}));
  step(100, 50);
  EXPECT_EQ(counts(), (Expected{1, 0, 1}));
  counter_.update(now_ + 5000, {});
  EXPECT_EQ(counts(), (Expected{1, 1, 0}));
}

TEST_F(Counting, ARenamedObjectIsNotANewOne) {
  ASSERT_TRUE(counter_.add(kZone).ok());
  for (int i = 0; i < 40; ++i) step(50, 50, i < 5 ? 9 : 4);
  EXPECT_EQ(counts(), (Expected{1, 0, 1}));
}

TEST_F(Counting, AShapeCanCountOneClass) {
  Shape cars = kZone;
  cars.label = 1;
  ASSERT_TRUE(counter_.add(cars).ok());
  step(50, 50, 1, 0);
  step(150, 50, 2, 1);
  EXPECT_EQ(counts(), (Expected{1, 0, 1}));
}

TEST_F(Counting, RefusesShapesWithoutExtentAndTooMany) {
  EXPECT_FALSE(counter_.add({{{5, 5}, {5, 5}}, 2}).ok());
  EXPECT_FALSE(counter_.add({{{0, 0}, {1, 1}, {2, 2}}, 3}).ok());
  for (int i = 0; i < Counter::kMaxShapes; ++i) EXPECT_TRUE(counter_.add(kLine).ok());
  EXPECT_FALSE(counter_.add(kLine).ok());
}

}  // namespace
}  // namespace ocelli::fusion
