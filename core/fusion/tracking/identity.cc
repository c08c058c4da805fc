#include "core/fusion/tracking/identity.h"

#include <utility>

namespace ocelli::fusion {
namespace {

constexpr float kTieBreak = 0.4F;     // votes
constexpr float kLongestVote = 0.5F;  // seconds that one frame counts for
constexpr float kOldSeconds = 8;      // after which an id gets no harder to replace

}  // namespace

void Identity::hear(ObjectId id, bool settled, bool senior) {
  if (id == 0) return;
  if (id == id_) {
    ++for_;
    return;
  }
  // Of two new ids, every camera prefers the lower.
  if (!settled && (settled_ || id > id_)) return;
  if (id != rival_) {
    if (against_ > 0 && (rival_settled_ || !settled)) return;
    rival_ = id;
    lead_ = 0;
    against_ = 0;
    rival_senior_ = false;
  }
  rival_settled_ = settled;
  rival_senior_ |= senior;
  ++against_;
}

ObjectId Identity::decide(bool seen_by_me, bool confirmed, const Context& context) {
  const TrackerModel& model = context.model;
  const float seconds = std::min(context.interval, kLongestVote);
  if (confirmed) seconds_ = std::min(seconds_ + context.interval, 3600.0F);
  const int peers_for = std::exchange(for_, 0), against = std::exchange(against_, 0);
  if (peers_for + against > 0) {
    backed_ = peers_for > 0;
    const float mine = seen_by_me ? 1 + (rival_senior_ ? -kTieBreak : kTieBreak) : model.blind_vote;
    lead_ = std::max(lead_ + seconds * (static_cast<float>(against - peers_for) - mine), 0.0F);
  }
  const float needed = model.rename_seconds * std::min(seconds_ / kOldSeconds, 1.0F);
  if (against > 0 && (!settled_ || lead_ > needed)) return rival_;
  settled_ |= seconds_ >= model.settle_seconds;
  return 0;
}

}  // namespace ocelli::fusion
