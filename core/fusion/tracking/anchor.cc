#include "core/fusion/tracking/anchor.h"

namespace ocelli::fusion {
namespace {

// Seconds of standing: to be still, to be forgiven stray boxes, the most counted, and the length of
// the mean.
constexpr float kStillSeconds = 7, kSteadySeconds = 20, kMostSeconds = 60, kMeanSeconds = 15;
constexpr int kMostStrays = 2;
// On video, the IoU needed to stay starts here and falls by this much a second: the longer it has
// stood, the likelier a changed box is a partly hidden one.
constexpr float kFirstOverlap = 0.7F, kOverlapFall = 0.01F;

// The errors of a peer's box of a parked object, in heights: for a slim one, and more at a bulk
// of 1.
struct Tolerance {
  float slim, bulky;
};
constexpr Tolerance kAcross = {0.2F, 0.15F}, kAlong = {0.14F, 0.14F}, kLogHeight = {0.21F, 0.07F};
constexpr float kSupportGate = 6;  // squared standard deviations

}  // namespace

bool Anchor::still() const { return seconds_ >= kStillSeconds; }

void Anchor::follow(const FootBox& now, float seconds, float weight, bool frames_follow) {
  const float limit =
      frames_follow ? std::max(kFirstOverlap - kOverlapFall * seconds_, kSamePlace) : kSamePlace;
  if (overlap(now) > limit) {
    strays_ = 0;
    seconds_ = std::min(seconds_ + seconds, kMostSeconds);
    weight *= seconds;
    box_ = box_.towards(now, weight / (std::min(seconds_, kMeanSeconds) + weight + 1e-3F));
  } else if (++strays_ > (seconds_ > kSteadySeconds ? kMostStrays : 0)) {
    *this = Anchor(now);
  }
}

float Anchor::support(const FootBox& seen) const {
  const float bulk = std::max(box_.bulk(), seen.bulk());
  const auto surprise = [&](float error, Tolerance t) {
    return square(error / (t.slim + t.bulky * bulk));
  };
  // A vehicle's centre is the same point from every side, which its foot is not.
  Point error = 1 / box_.height * (seen.foot - box_.foot);
  error.y -= 0.5F * bulk * (seen.height / box_.height - 1);
  const float distance = surprise(error.x, kAcross) + surprise(error.y, kAlong) +
                         surprise(fast_logarithm(seen.height / box_.height), kLogHeight);
  return distance < kSupportGate ? fast_exponential(-distance / 2) : 0;
}

}  // namespace ocelli::fusion
