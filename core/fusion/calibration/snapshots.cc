#include "core/fusion/calibration/snapshots.h"

namespace ocelli::fusion {
namespace {

// Width over height is the square of (shape + 2) / 8, from 0.06 to 4.5.
constexpr float kShapeSteps = 8, kShapeOffset = 2;

constexpr float kWeakest = 0.4F;  // of the best score
// Many moments teach more than one crowded one, so a crowd is thinned on the peer's side.
constexpr size_t kMostPeerKeypoints = 7;

bool is_slim(const Keypoint& point) { return point.foot_box().bulk() < 0.2F; }

}  // namespace

Keypoint::Keypoint(const NormalisedDetection& detection) {
  const auto& [foot, width, height] = detection.foot_box;
  const int kind = detection.label % kKinds;
  const int shape = quantise(root(width / height) * kShapeSteps - kShapeOffset, 0, 15);
  x_ = static_cast<int16_t>(quantise(foot.x / kStep, -2048, 2047) * 16 + kind);
  y_ = static_cast<int16_t>(quantise(foot.y / kStep, -2048, 2047) * 16 + shape);
  height_ = quantise(root(height) * 255, 1, 255);
  tag_ = detection.id == 0 ? 0 : 1 + detection.id % 255;
}

FootBox Keypoint::foot_box() const {
  return {foot(), height() * square(((y_ & 15) + kShapeOffset) / kShapeSteps), height()};
}

const Keypoint* find_tag(Span<const Keypoint> points, int tag) {
  for (const Keypoint& point : points) {
    if (tag != 0 && point.tag() == tag) return &point;
  }
  return nullptr;
}

float ScoreScale::rate(const Keypoint& point, float score) {
  uint16_t& best = best_[point.kind()];
  const int32_t value = quantise(65535 * score, 1, 65535);
  best = std::max<int32_t>(value, best - best / 1024);
  return static_cast<float>(value) / best;
}

void MovingKeypoints::add(const NormalisedDetection& detection) {
  if (detection.still || detection.cut || size_ == kCapacity) return;
  const Keypoint point(detection);
  if (!(scale_.rate(point, detection.score) > kWeakest)) return;
  // A second box on one object would be a second piece of evidence.
  for (const Keypoint& other : Span<const Keypoint>(points_, size_)) {
    if (magnitude(other.foot().x - detection.foot_box.foot.x) > detection.foot_box.width / 2)
      continue;
    if (other.kind() == point.kind() &&
        iou(other.foot_box().box(), detection.foot_box.box()) > 0.4F)
      return;
  }
  points_[size_++] = point;
}

size_t MovingKeypoints::count_slim() const {
  return std::count_if(points_, points_ + size_, is_slim);
}

void MovingKeypoints::keep_slim() {
  size_ = std::remove_if(points_, points_ + size_,
                         [](const Keypoint& point) { return !is_slim(point); }) -
          points_;
}

// The choice goes by identity, which keeps tracks whole from one moment to the next.
void MovingKeypoints::keep_some(size_t count, uint8_t salt) {
  const auto key = [&](const Keypoint& point) {
    return static_cast<uint8_t>(point.tag() * 157 + salt);
  };
  count = std::min(count, size_);
  for (Keypoint* next = points_; next != points_ + count; ++next) {
    std::swap(*next,
              *std::min_element(next, points_ + size_, [&](const Keypoint& a, const Keypoint& b) {
                return key(a) < key(b);
              }));
  }
  size_ = count;
}

void Snapshots::add(const Snapshot& snapshot) {
  const size_t peers = std::min(snapshot.peer.size(), kMostPeerKeypoints);
  const int count = static_cast<int>(snapshot.own.size() + peers);
  int kept = std::min(size_, kMaxSnapshots - 1);
  while (starts_[size_] - starts_[size_ - kept] + count > kMaxKeypoints) --kept;
  keep_newest(kept);
  Keypoint* const middle =
      std::copy(snapshot.own.begin(), snapshot.own.end(), points_ + starts_[size_]);
  std::copy_n(snapshot.peer.begin(), peers, middle);
  own_counts_[size_] = snapshot.own.size();
  starts_[size_ + 1] = starts_[size_] + count;
  ++size_;
}

void Snapshots::keep_newest(int count) {
  if (count >= size_) return;
  const int dropped = size_ - count, offset = starts_[dropped];
  std::copy(points_ + offset, points_ + starts_[size_], points_);
  std::copy(own_counts_ + dropped, own_counts_ + size_, own_counts_);
  for (int i = 0; i <= count; ++i) starts_[i] = starts_[i + dropped] - offset;
  size_ = count;
}

}  // namespace ocelli::fusion
