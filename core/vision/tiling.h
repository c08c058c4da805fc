// Adaptive tiling, after Boyle, Baumann, Heo and Magno (2023): where the tiles of a frame lie.
#pragma once

#include "core/base/status.h"
#include "core/vision/detection.h"
#include "core/vision/spec.h"

namespace ocelli {

// The TilingPrior::target_size for a normalised box area (NBA): a box's area over the input's.
float target_size_for_nba(float nba, int input_width, int input_height);

// The size in pixels of something `object_metres` across, seen straight down from `altitude` metres
// by a camera whose `frame_width` pixels span `field_of_view` degrees.
Status object_size_from_altitude(float object_metres, float altitude, float field_of_view,
                                 int frame_width, float& object_size);

Status validate(const TilingPrior& prior, int input_width, int input_height);

// Tiles of the input's shape on whole pixels, row by row. They are as few as the overlap allows and
// evenly spread. A tile larger than the frame overhangs its right or bottom edge.
class TileGrid {
 public:
  static constexpr int kMaxTiles = 100000;

  // The one window through which a model sees a whole frame.
  static TileGrid whole(const Box& window);

  // `prior` must be valid and enabled. `object_size` is in the frame's pixels.
  static Status lay(int frame_width, int frame_height, int input_width, int input_height,
                    const TilingPrior& prior, float object_size, TileGrid& grid);

  int columns() const { return x_.count; }
  int rows() const { return y_.count; }
  int count() const { return columns() * rows(); }
  float object_size() const { return object_size_; }  // 0 for a whole frame
  Box window(int index) const;

  // The part of the plane that is nearer the middle of this tile than of any other.
  Box territory(int index) const;

 private:
  struct Axis {
    float origin = 0, length = 0;  // of the first tile
    int travel = 0;                // from the first tile to the last
    int count = 0;

    float start(int i) const;
    float border(int i) const;  // between tiles i - 1 and i
  };

  static Axis spread(int frame, int tile, int overlap);

  Axis x_, y_;
  float object_size_ = 0;
};

}  // namespace ocelli
