#include "core/fusion/calibration/snapshots.h"

namespace ocelli::fusion {
namespace {

// Width over height is the square of (shape + 2) / 8, from 0.06 to 4.5.
constexpr float kShapeSteps = 8, kShapeOffset = 2;

constexpr float kWeakest = 0.4F;  // of the best score
// Many moments teach more than one crowded one, so a crowd is thinned on the peer's side.
constexpr size_t kMostPeerSpots = 7;

bool is_slim(const Spot& spot) { return spot.figure().bulk() < 0.2F; }

}  // namespace

Spot::Spot(const Mark& mark) {
  const auto& [foot, width, height] = mark.figure;
  const int kind = mark.label % kKinds;
  const int shape = quantise(root(width / height) * kShapeSteps - kShapeOffset, 0, 15);
  x_ = static_cast<int16_t>(quantise(foot.x / kStep, -2048, 2047) * 16 + kind);
  y_ = static_cast<int16_t>(quantise(foot.y / kStep, -2048, 2047) * 16 + shape);
  height_ = quantise(root(height) * 255, 1, 255);
  tag_ = mark.id == 0 ? 0 : 1 + mark.id % 255;
}

Figure Spot::figure() const {
  return {foot(), height() * square(((y_ & 15) + kShapeOffset) / kShapeSteps), height()};
}

const Spot* find_tag(Span<const Spot> spots, int tag) {
  for (const Spot& spot : spots) {
    if (tag != 0 && spot.tag() == tag) return &spot;
  }
  return nullptr;
}

float ScoreScale::rate(const Spot& spot, float score) {
  uint16_t& best = best_[spot.kind()];
  const int32_t value = quantise(65535 * score, 1, 65535);
  best = std::max<int32_t>(value, best - best / 1024);
  return static_cast<float>(value) / best;
}

void MovingSpots::add(const Mark& mark) {
  if (mark.still || mark.cut || size_ == kCapacity) return;
  const Spot spot(mark);
  if (!(scale_.rate(spot, mark.score) > kWeakest)) return;
  // A second box on one object would be a second piece of evidence.
  for (const Spot& other : Span<const Spot>(spots_, size_)) {
    if (magnitude(other.foot().x - mark.figure.foot.x) > mark.figure.width / 2) continue;
    if (other.kind() == spot.kind() && iou(other.figure().box(), mark.figure.box()) > 0.4F) return;
  }
  spots_[size_++] = spot;
}

size_t MovingSpots::count_slim() const { return std::count_if(spots_, spots_ + size_, is_slim); }

void MovingSpots::keep_slim() {
  size_ = std::remove_if(spots_, spots_ + size_, [](const Spot& spot) { return !is_slim(spot); }) -
          spots_;
}

// The choice goes by identity, which keeps tracks whole from one moment to the next.
void MovingSpots::keep_some(size_t count, uint8_t salt) {
  const auto key = [&](const Spot& spot) { return static_cast<uint8_t>(spot.tag() * 157 + salt); };
  count = std::min(count, size_);
  for (Spot* next = spots_; next != spots_ + count; ++next) {
    std::swap(*next, *std::min_element(next, spots_ + size_, [&](const Spot& a, const Spot& b) {
      return key(a) < key(b);
    }));
  }
  size_ = count;
}

void Snapshots::add(const Snapshot& snapshot) {
  const size_t peers = std::min(snapshot.peer.size(), kMostPeerSpots);
  const int count = static_cast<int>(snapshot.own.size() + peers);
  int kept = std::min(size_, kMaxSnapshots - 1);
  while (starts_[size_] - starts_[size_ - kept] + count > kMaxSpots) --kept;
  keep_newest(kept);
  Spot* const middle = std::copy(snapshot.own.begin(), snapshot.own.end(), spots_ + starts_[size_]);
  std::copy_n(snapshot.peer.begin(), peers, middle);
  own_counts_[size_] = snapshot.own.size();
  starts_[size_ + 1] = starts_[size_] + count;
  ++size_;
}

void Snapshots::keep_newest(int count) {
  if (count >= size_) return;
  const int dropped = size_ - count, offset = starts_[dropped];
  std::copy(spots_ + offset, spots_ + starts_[size_], spots_);
  std::copy(own_counts_ + dropped, own_counts_ + size_, own_counts_);
  for (int i = 0; i <= count; ++i) starts_[i] = starts_[i + dropped] - offset;
  size_ = count;
}

}  // namespace ocelli::fusion
