// The Fuser's contract, on a few boxes. host/fleet/replay/replay_test.cc has whole scenes.
#include "core/fusion/fuser.h"

#include <gtest/gtest.h>

#include <cmath>
#include <set>
#include <vector>

namespace ocelli::fusion {
namespace {

constexpr FrameSize kFrame = {640, 480};
constexpr PointPair kShifted[4] = {  // the peer sees everything 100 pixels further left
    {{150, 150}, {50, 150}},
    {{600, 150}, {500, 150}},
    {{600, 450}, {500, 450}},
    {{150, 450}, {50, 450}}};

Detection person(float x, float score = 0.6F) { return {{x - 15, 220, x + 15, 300}, score, 0}; }

class Fusing : public ::testing::Test {
 protected:
  bool hear(const std::vector<Detection>& detections, Millis captured, CameraId camera = 2) {
    std::vector<PackedDetection> packed;
    packed.reserve(detections.size());
    for (const Detection& d : detections) packed.push_back(pack({d, 77, false, true}, kFrame));
    return fuser_.receive({camera, captured, kFrame, packed});
  }
  // Fuses a frame, and moves the clock on.
  std::vector<FusedObject> frame(const std::vector<Detection>& detections) {
    std::vector<FusedObject> objects(kMaxTracks + detections.size());
    sent_ = fuser_.see(now_, kFrame, detections).detections.size();
    objects.resize(fuser_.fuse(objects));
    now_ += 200;
    return objects;
  }
  void calibrate(CameraId camera = 2) {
    ASSERT_TRUE(fuser_.set_ground_points(camera, kFrame, kFrame, kShifted).ok());
  }
  std::vector<uint8_t> saved() const {
    std::vector<uint8_t> bytes(Fuser::kMaxStateBytes);
    bytes.resize(fuser_.save(bytes));
    return bytes;
  }

  Fuser fuser_{1};
  Millis now_ = 0xFFFFFB00;  // about to wrap
  size_t sent_ = 0;
};

TEST_F(Fusing, DrawsNothingFromAPeerBeforeCalibration) {
  EXPECT_TRUE(hear({person(200)}, now_));
  EXPECT_TRUE(frame({}).empty());
  EXPECT_EQ(fuser_.peer(0).state, PeerState::kLearning);
}

TEST_F(Fusing, ShowsAHiddenObjectInPlaceWithWhoSawItAndDoesNotRelayIt) {
  calibrate();
  hear({person(200)}, now_);
  const auto objects = frame({});
  ASSERT_EQ(objects.size(), 1U);
  EXPECT_GT(iou(objects[0].detection.box, person(300).box), 0.9);
  EXPECT_EQ(objects[0].seen_by, 0b10);
  EXPECT_EQ(objects[0].id, 77U);
  EXPECT_EQ(sent_, 0U);
}

TEST_F(Fusing, AgreementRaisesAScoreAndRepeatsDoNot) {
  calibrate();
  float alone = 0, together = 0;
  for (int i = 0; i < 10; ++i) alone = frame({person(300)}).at(0).detection.score;
  for (int i = 0; i < 10; ++i) {
    EXPECT_TRUE(hear({person(200)}, now_));
    EXPECT_FALSE(hear({person(200)}, now_));
    EXPECT_FALSE(hear({person(200)}, now_ - 200));
    const auto objects = frame({person(300)});
    ASSERT_EQ(objects.size(), 1U);
    together = objects[0].detection.score;
  }
  const auto joint_score = [](float score) {
    return std::pow(score, 1 / TrackerModel().vote_power);
  };
  EXPECT_NEAR(joint_score(alone), 0.6, 0.01);
  EXPECT_GT(together, alone + 0.05);
  // Two votes make a joint score of 0.85, and a third would make 0.95.
  EXPECT_NEAR(joint_score(together), 0.85, 0.02);
}

TEST_F(Fusing, AlignsALateObservationInTime) {
  calibrate();
  std::vector<FusedObject> objects;
  for (int i = 0; i <= 15; ++i) {
    hear({person(100 + 12 * (i - 3))}, now_ - 600);
    objects = frame({});
  }
  ASSERT_EQ(objects.size(), 1U);
  EXPECT_NEAR(objects[0].detection.box.centre_x(), 200 + 12 * 15, 5);
}

TEST_F(Fusing, StaleObservationsExpireAndAWrongTimeBlocksNothing) {
  calibrate();
  for (const Millis wrong : {now_ - 5000, now_ + 3'600'000}) {
    hear({person(200)}, wrong);
    EXPECT_TRUE(frame({}).empty());
  }
  EXPECT_TRUE(hear({person(200)}, now_));
  EXPECT_EQ(frame({}).size(), 1U);
  for (int i = 0; i < 15; ++i) frame({});
  EXPECT_TRUE(frame({}).empty());
}

TEST_F(Fusing, KeepsAnIdentityThroughOcclusion) {
  std::set<ObjectId> ids;
  for (int i = 0; i < 40; ++i) {
    const bool hidden = i >= 15 && i < 27;
    for (const FusedObject& object : frame(std::vector(hidden ? 0 : 1, person(50 + 10 * i)))) {
      ids.insert(object.id);
    }
  }
  EXPECT_EQ(ids.size(), 1U);
}

TEST_F(Fusing, HoldsAParkedCarSteadyThroughJitterAndMisses) {
  Random random;
  const Box car = {200, 200, 360, 280};
  for (int i = 0; i < 300; ++i) {
    const float x = random.between(-8, 8);
    const bool missed = i % 50 > 30;
    const auto objects = frame(std::vector<Detection>(
        missed ? 0 : 1, {{car.x1 + x, car.y1, car.x2 + x, car.y2}, 0.7F, 1}));
    if (i < 100) continue;
    ASSERT_EQ(objects.size(), 1U);
    EXPECT_TRUE(objects[0].still);
    EXPECT_NEAR(objects[0].detection.box.x1, car.x1, 2);
    EXPECT_GT(objects[0].detection.score, 0.25);
  }
}

TEST_F(Fusing, ConfirmsAStillObjectHoweverSlowTheCamera) {
  for (const Millis interval : {3000, 8000, 30'000}) {
    fuser_ = Fuser(1);
    for (int i = 0; i < 3; ++i, now_ += interval)
      EXPECT_EQ(frame({person(300)}).at(0).confirmed, i > 0) << interval;
  }
}

TEST_F(Fusing, LeavesBoxesAndScoresAloneWhereFramesDoNotFollowEachOther) {
  Random random;
  for (int i = 0; i < 300; ++i) {
    const float x = random.between(0, 600), y = random.between(0, 400);
    const Detection own = {{x, y, x + 30, y + 80}, random.between(0.1F, 0.9F), 0};
    const FusedObject best = frame({own}).at(0);
    if (i < 50) continue;
    EXPECT_GT(iou(best.detection.box, own.box), 0.99);
    EXPECT_NEAR(best.detection.score, own.score, 0.01);
  }
}

TEST_F(Fusing, PassesOnMoreDetectionsThanItCanTrackAndSkipsBrokenOnes) {
  std::vector<Detection> crowd = {
      {{NAN, 0, 9, 9}, 1, 0}, {{9, 9, 0, 0}, 1, 0}, {{0, 0, 9, 9}, NAN, 0}};
  for (int i = 0; i < 200; ++i) {
    const float x = i % 20 * 32, y = (i - i % 20) * 2.4F;
    crowd.push_back({{x, y, x + 12, y + 30}, 0.5F, 0});
  }
  for (int i = 0; i < 3; ++i) EXPECT_EQ(frame(crowd).size(), 200U);
  EXPECT_EQ(sent_, size_t{kMaxSharedDetections});
  EXPECT_EQ(fuser_.untracked(), 200U - kMaxSharedDetections);

  const ObjectId first = frame(crowd)[0].id;
  std::vector<uint8_t> memory(Fuser::memory_bytes(200));
  EXPECT_FALSE(fuser_.use_memory(memory, 201).ok());
  ASSERT_TRUE(fuser_.use_memory(memory, 200).ok());
  std::set<ObjectId> ids;
  for (const FusedObject& object : frame(crowd)) ids.insert(object.id);
  EXPECT_EQ(ids.size(), 200U);
  EXPECT_TRUE(ids.contains(first));
  EXPECT_EQ(fuser_.untracked(), 0U);
}

TEST_F(Fusing, RefusesPointsThatNoPlaneGives) {
  PointPair crossed[4] = {kShifted[0], kShifted[1], kShifted[2], kShifted[3]};
  std::swap(crossed[0].peer, crossed[1].peer);
  EXPECT_FALSE(fuser_.set_ground_points(2, kFrame, kFrame, crossed).ok());
  crossed[0].peer = crossed[1].peer;
  EXPECT_FALSE(fuser_.set_ground_points(2, kFrame, kFrame, crossed).ok());
}

TEST_F(Fusing, AFrameOfAnotherShapeVoidsTheGeometry) {
  calibrate();
  fuser_.see(now_, {1280, 960}, {});
  EXPECT_EQ(fuser_.peer(0).state, PeerState::kCalibrated);
  fuser_.see(now_ + 100, {1280, 720}, {});
  EXPECT_EQ(fuser_.peer(0).state, PeerState::kLearning);
}

TEST_F(Fusing, EveryPeerOfALargeFleetGetsATurnWhileAPartnerKeepsItsSlot) {
  calibrate();
  std::set<CameraId> tried;
  for (int i = 0; i < 5 * 1500; ++i) {
    for (CameraId k = 0; k < 250 && i % 5 == 0; ++k) {
      const CameraId camera = 2 + k * 77 % 250;
      if (fuser_.meet(camera)) tried.insert(camera);
    }
    frame({});
  }
  EXPECT_EQ(tried.size(), 250U);
  EXPECT_EQ(fuser_.peer(0).camera, 2U);
  EXPECT_EQ(fuser_.peer(0).state, PeerState::kCalibrated);
}

TEST_F(Fusing, SavedStateHoldsAllPeersAndSurvivesAReboot) {
  for (CameraId camera = 2; camera < 2 + kMaxPeers; ++camera) calibrate(camera);
  const std::vector<uint8_t> bytes = saved();
  fuser_ = Fuser(1);
  ASSERT_TRUE(fuser_.restore(bytes).ok());
  hear({person(200)}, now_, 9);
  EXPECT_GT(iou(frame({}).at(0).detection.box, person(300).box), 0.9);
  EXPECT_STREQ(Fuser(5).restore(bytes).message(), "the calibration is another camera's");
}

TEST_F(Fusing, DamagedStateChangesNothing) {
  calibrate();
  std::vector<uint8_t> bytes = saved();
  fuser_ = Fuser(1);
  for (size_t i = 0; i < bytes.size(); ++i) {
    EXPECT_FALSE(fuser_.restore({bytes.data(), i}).ok());
    bytes[i] ^= 0x10;
    EXPECT_FALSE(fuser_.restore(bytes).ok());
    bytes[i] ^= 0x10;
  }
  EXPECT_EQ(fuser_.peer(0).state, PeerState::kAbsent);
  bytes[4] = 2;
  EXPECT_STREQ(fuser_.restore(bytes).message(), "the calibration is from a later release");
}

}  // namespace
}  // namespace ocelli::fusion
