// The objects in my view. Each frame it moves them on, and then takes each camera's boxes in turn,
// at most one box of a camera for an object.
#pragma once

#include "core/fusion/tracking/track.h"

namespace ocelli::fusion {

class Tracker {
 public:
  static constexpr int8_t kUntracked = -1;

  explicit Tracker(ObjectId first_id) : next_id_(first_id) {}

  void advance(float seconds);
  // Takes all of one frame of `source`, captured `offset` seconds after mine. Sets `assigned[i]` to
  // the track that measurement i went to or started, or to kUntracked if all are likelier than it.
  // Indices hold until `settle`.
  void observe(int source, Span<const Measurement> measured, float offset, const ImagePlane& plane,
               int8_t* assigned);
  // Ends a frame: joins tracks of one object, and drops those that are lost.
  void settle(float seconds, const ImagePlane& plane);

  // The source's last frame is too old to vote.
  void expire(int source);
  // The source's slot is now another camera's, or its geometry is void.
  void forget(int source);

  Span<const Track> tracks() const { return {tracks_, size_}; }
  const MotionPrior& prior(int label) const { return priors_[label % kPriors]; }
  ObjectId next_id() const { return next_id_; }
  void skip_ids(ObjectId next) { next_id_ = next; }

 private:
  static constexpr int kPriors = 8;

  Span<Track> live() { return {tracks_, size_}; }
  // Also notes each pinned track's best `peer_support`, in 255ths.
  void match(int source, Span<const Measurement> measured, float offset, int8_t* assigned,
             uint8_t* peer_support) const;
  int8_t start(const Measurement& measurement, int source);
  ObjectId fresh_id();
  Track* find(ObjectId id);
  void join_twins();
  void remove(size_t index) { tracks_[index] = tracks_[--size_]; }

  Track tracks_[kMaxTracks];
  size_t size_ = 0;
  MotionPrior priors_[kPriors];  // by label; rare classes share
  ObjectId next_id_;
};

}  // namespace ocelli::fusion
