#include "core/fusion/calibration/calibration.h"

#include <gtest/gtest.h>

#include <cmath>

namespace ocelli::fusion {
namespace {

constexpr ImagePlane kPlane({640, 480});
// From the peer's image plane to mine: turned, shifted and a little nearer.
const Homography kTruth = {{0.9F, -0.35F, 0.04F, 0.35F, 0.9F, -0.02F, 0, 0, 1}};

// Five people who walk in loops, seen twice a second.
class Calibrating : public ::testing::Test {
 protected:
  // The peer sees the walkers as they were `delay` seconds before.
  void watch(float seconds, const Homography& map, float delay = 0) {
    for (const Millis end = now_ + 1000 * seconds; now_ < end; now_ += 500) {
      MovingKeypoints own(scales_[0]), peer(scales_[1]);
      for (int i = 0; i < 5; ++i) {
        own.add(seen(map(foot(i, now_ / 1000.0F)), 1 + i));
        peer.add(seen(foot(i, now_ / 1000.0F - delay), 11 + i));
      }
      calibration_.observe(own, peer, kPlane, kPlane, now_);
      if (calibration_.urgency() > 0) calibration_.search(random_, Calibration::kMostSearch);
    }
  }
  float error(const Homography& map) const {
    const Point miss = calibration_.trusted()->mapping.matrix({0.1F, 0.1F}) - map({0.1F, 0.1F});
    return root(dot(miss, miss));
  }

  Calibration calibration_;

 private:
  static Point foot(int walker, float seconds) {
    return {0.27F * std::sin((0.17F + 0.043F * walker) * seconds + 2 * walker),
            0.03F + 0.17F * std::sin((0.37F - 0.051F * walker) * seconds + walker)};
  }
  NormalisedDetection seen(Point at, ObjectId id) {
    const Point jitter = {random_.between(-0.002F, 0.002F), random_.between(-0.002F, 0.002F)};
    return {{at + jitter, 0.03F, 0.08F}, 0.8F, id, 0, false, true, false};
  }

  ScoreScale scales_[2];
  Random random_;
  Millis now_ = 1000;
};

TEST_F(Calibrating, FindsTheMappingFromWalkersAlone) {
  watch(3, kTruth);
  EXPECT_EQ(calibration_.trusted(), nullptr);
  watch(40, kTruth);
  ASSERT_NE(calibration_.trusted(), nullptr);
  EXPECT_LT(error(kTruth), 0.005F);
}

TEST_F(Calibrating, TrustsNothingWhenTheViewsShowOtherMoments) {
  watch(300, kTruth, 1000);
  EXPECT_EQ(calibration_.generation(), 0);
}

TEST_F(Calibrating, GivesUpAMappingAfterAMoveAndFindsTheNewOne) {
  watch(40, kTruth);
  const Homography moved = Homography{{1, 0, -0.12F, 0, 1, 0.05F, 0, 0, 1}} * kTruth;
  watch(90, moved);
  ASSERT_NE(calibration_.trusted(), nullptr);
  EXPECT_LT(error(moved), 0.01F);
}

TEST(Mapping, GoesThroughFourPointsAndIsUnsureFarFromThem) {
  const Point peer[4] = {{-0.05F, -0.05F}, {0.05F, -0.05F}, {0.05F, 0.05F}, {-0.05F, 0.05F}};
  const Point own[4] = {kTruth(peer[0]), kTruth(peer[1]), kTruth(peer[2]), kTruth(peer[3])};
  Mapping mapping;
  ASSERT_TRUE(mapping_through(peer, own, mapping));
  Projection near, far;
  ASSERT_TRUE(Projector(mapping).project({{0, 0}, 0.03F, 0.08F}, near));
  ASSERT_TRUE(Projector(mapping).project({{0.45F, 0.3F}, 0.03F, 0.08F}, far));
  EXPECT_NEAR(near.foot_box.foot.x, kTruth({0, 0}).x, 1e-4);
  EXPECT_TRUE(near.certain());
  EXPECT_FALSE(far.certain());
}

}  // namespace
}  // namespace ocelli::fusion
