// An object in one camera's fused view.
#pragma once

#include "core/fusion/observation.h"

namespace ocelli::fusion {

inline constexpr int kMaxPeers = 8;
// The objects that a Fuser or a Counter holds until it is lent more memory, and the most after
// that.
inline constexpr int kMaxTracks = 64, kMostLentTracks = 30'000;

struct FusedObject {
  Detection detection;  // in my pixels
  ObjectId id = 0;      // the same on every camera that shares the object; 0 if it has no track
  // Bit 0 is this camera and bit 1 + i is the peer in slot i. With none set, it is hidden from all,
  // and the box is where it should be by now.
  uint16_t seen_by = 0;
  bool still = false;
  bool confirmed = false;  // likely enough to exist to be counted
  // This camera's own number for the path. It stays when cameras agree on another `id`.
  uint32_t track = 0;
};

}  // namespace ocelli::fusion
