// How many frames fusion adds to one camera's.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ocelli::fusion {

struct Coverage {
  // Counts of frames. The first four add up to all of them.
  uint32_t silent = 0, own_only = 0, peer_only = 0, both = 0;
  uint32_t fused = 0;  // with any fused output

  // Takes one frame's numbers of boxes.
  constexpr void add(size_t own_boxes, size_t peer_boxes, size_t fused_boxes) {
    if (own_boxes > 0) {
      ++(peer_boxes > 0 ? both : own_only);
    } else {
      ++(peer_boxes > 0 ? peer_only : silent);
    }
    if (fused_boxes > 0) ++fused;
  }

  constexpr uint32_t frames() const { return silent + own_only + peer_only + both; }
  constexpr uint32_t alone() const { return own_only + both; }
};

}  // namespace ocelli::fusion
