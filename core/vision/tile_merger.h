// Joins the detections of overlapping tiles, so that each object counts once wherever seams fall.
//
// Two tiles that see one object agree about it in the strip that they share, even if each sees only
// a piece. So boxes are compared after clipping to that strip, and paired one to one, which never
// fuses neighbours that one tile told apart. A box with no partner stays only if its centre is in
// or near its tile's territory: beyond that, a neighbouring tile has the better view.
//
// Only sure boxes are paired. A fainter one never changes another box, and is dropped if a better
// one is like it. So a lower score threshold only adds boxes, and those are fainter.
#pragma once

#include <cstddef>

#include "core/base/span.h"
#include "core/vision/detection.h"
#include "core/vision/tiling.h"

namespace ocelli {

class TileMerger {
 public:
  TileMerger() = default;

  // For a head that finds only cells, `cell_size` is theirs in frame pixels; otherwise it is 0.
  // A box is sure if it scores at least `sure_score`.
  TileMerger(const TileGrid& grid, float cell_size, Span<Detection> memory, float sure_score = 0)
      : grid_(grid), cell_size_(cell_size), sure_score_(sure_score), memory_(memory) {}

  // Where the next tile's detections go, in the frame's pixels and clipped to the tile.
  Span<Detection> free_memory() const { return memory_.subspan(size_); }

  // Takes in the first `count` of free_memory(), sure ones first. Tiles must come in order.
  void add_tile(int index, size_t count);

  // In no particular order.
  Span<Detection> detections() const { return memory_.first(size_); }

 private:
  float likeness(const Box& a, const Box& b, const Box& strip) const;
  Detection* join_partners(Span<const Box> strips, Detection* earlier, Detection* end);
  Detection* drop_faint_repeats(Span<const Box> strips, Detection* earlier, Detection* end);

  TileGrid grid_;
  float cell_size_ = 0, sure_score_ = 0;
  Span<Detection> memory_;
  size_t size_ = 0;
  size_t settled_ = 0;  // the first so many lie above all tiles still to come
};

}  // namespace ocelli
