// An image pyramid: a frame is seen whole, and then in tiles for objects of half the size at each
// level. This file lays the levels and merges their boxes, and scale_search.h decides which to run.
//
// A size is the square root of a box's area, in the frame's pixels. The constants were fitted with
// `person`; docs/results/small-objects.md says on what.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "core/vision/tiling.h"

namespace ocelli {

struct PyramidShape {
  int frame_width = 0, frame_height = 0, input_width = 0, input_height = 0;
  TilingPrior prior;

  // The object size that the whole frame suits, as a level suits its own.
  float whole_size() const;
  int tiles_for(float object_size) const;
};

// The object size of each level, from coarse to fine, with at most `most_tiles` tiles in all. The
// finest are kept first. None if the frame is hardly larger than the input.
std::vector<float> lay_levels(const PyramidShape& shape, int most_tiles);

// The boxes of all levels so far, with each object once. No box is changed or dropped because of a
// fainter one that scores less than `sure_score`, so a lower threshold only adds fainter boxes.
class PyramidBoxes {
 public:
  PyramidBoxes(std::vector<Detection> whole_frame, float sure_score)
      : boxes_(std::move(whole_frame)), sure_score_(sure_score) {}

  // Levels come from coarse to fine. Returns whether this one has a sure box that is new, or better
  // than the coarser levels'.
  bool add_level(float object_size, std::span<const Detection> found);

  // Best first.
  std::vector<Detection> result(float threshold, float nms_iou) &&;

 private:
  std::vector<Detection> boxes_;
  float sure_score_;
  bool merged_ = false;
};

inline float size_of(const Box& box) { return std::sqrt(box.area()); }

}  // namespace ocelli
