// The recent past of a pair of cameras: what moved in both views at the same moments. The search
// for their geometry runs on it, and it tells how likely a match is to be a coincidence.
#pragma once

#include "core/fusion/image_plane.h"

namespace ocelli::fusion {

// A normalised detection in six bytes, as calibration matches it.
class Keypoint {
 public:
  static constexpr int kKinds = 16;

  Keypoint() = default;
  explicit Keypoint(const NormalisedDetection& detection);

  Point foot() const { return {kStep * (x_ >> 4), kStep * (y_ >> 4)}; }
  float height() const { return square(static_cast<float>(height_) * (1.0F / 255)); }
  FootBox foot_box() const;
  // Equal for equal labels, and seldom for others.
  int kind() const { return x_ & 15; }
  // Likewise for identities. 0 is none.
  int tag() const { return tag_; }

 private:
  static constexpr float kStep = 1.0F / 4096;

  int16_t x_, y_;  // their lowest four bits hold the kind and the shape
  uint8_t height_, tag_;
};

// Null if none has it.
const Keypoint* find_tag(Span<const Keypoint> points, int tag);

// One camera's recent best score for each kind of object. Detectors' scales differ, so a score is
// weak only beside these.
class ScoreScale {
 public:
  // Notes the score, and returns it as a share of the best.
  float rate(const Keypoint& point, float score);

 private:
  uint16_t best_[Keypoint::kKinds] = {};
};

// The detections of one frame that can teach geometry. Parked objects and fixed false boxes cannot:
// they fit any mapping that pairs them up.
class MovingKeypoints {
 public:
  static constexpr size_t kCapacity = 30;

  explicit MovingKeypoints(ScoreScale& scale) : scale_(scale) {}

  void add(const NormalisedDetection& detection);
  // Slim objects, such as people, have the same foot from every side.
  size_t count_slim() const;
  void keep_slim();
  // Keeps a sample, in an order that depends on `salt`.
  void keep_some(size_t count, uint8_t salt);

  const Keypoint* data() const { return points_; }
  size_t size() const { return size_; }

 private:
  ScoreScale& scale_;
  Keypoint points_[kCapacity];
  size_t size_ = 0;
};

// What two cameras saw at one moment.
struct Snapshot {
  Span<const Keypoint> own, peer;
};

class Snapshots {
 public:
  static constexpr int kMaxKeypoints = 240, kMaxSnapshots = 44;

  // Neither side may be empty. Drops the oldest to make room.
  void add(const Snapshot& snapshot);
  void keep_newest(int count);

  int size() const { return size_; }
  Snapshot operator[](int i) const {
    const int middle = starts_[i] + own_counts_[i];
    return {{points_ + starts_[i], own_counts_[i]},
            {points_ + middle, static_cast<size_t>(starts_[i + 1] - middle)}};
  }
  Span<const Keypoint> points() const { return {points_, starts_[size_]}; }

 private:
  Keypoint points_[kMaxKeypoints] = {};
  uint16_t starts_[kMaxSnapshots + 1] = {};
  uint8_t own_counts_[kMaxSnapshots] = {};
  int size_ = 0;
};

}  // namespace ocelli::fusion
