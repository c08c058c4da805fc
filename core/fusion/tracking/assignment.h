// The one-to-one matching of boxes to tracks with the greatest total gain, where either may stay
// unmatched. It adds one box at a time by its shortest augmenting path (Jonker and Volgenant), and
// each box has only a few candidate tracks, so the work is about linear.
#pragma once

#include "core/base/arithmetic.h"
#include "core/base/span.h"

namespace ocelli::fusion {

inline constexpr int16_t kUnmatched = -1;

// One box's best few tracks.
struct Candidates {
  static constexpr int kMost = 4;

  // Only gains above 0 are of use.
  void offer(int16_t track, float gain);

  int16_t tracks[kMost] = {};
  int16_t gains[kMost] = {};  // in 256ths
  int16_t count = 0;
};

// Working memory for one track.
struct AssignmentColumn {
  int32_t price = 0, distance = 0;
  int16_t owner = kUnmatched;  // its box
  int16_t via = kUnmatched;    // the box that the search reached it from, if it has
  int16_t next = kUnmatched;   // in the list of those reached
  bool scanned = false;
};

// Sets `matches[i]` to the track of box i, or to kUnmatched. `columns` are fresh, one a track.
void assign(Span<const Candidates> boxes, Span<AssignmentColumn> columns, int16_t* matches);

}  // namespace ocelli::fusion
