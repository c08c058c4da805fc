// What turns a network into a detector: how to feed it and tile for it. Plain 32-bit
// fields, so that the same bytes serve in a plan on every target.
#pragma once

#include <cstdint>

namespace ocelli {

// For checking the fields below. False for NaN.
constexpr bool within(float value, float low, float high) { return value >= low && value <= high; }

enum class Fit : uint32_t {
  kStretch,    // the frame fills the input
  kLetterbox,  // the frame keeps its shape, centred between grey bars
};

// The network sees (pixel / 255 - mean) / deviation. A network with one channel sees luma.
struct Preprocessing {
  Fit fit = Fit::kStretch;
  float mean[3] = {0, 0, 0};  // red, green, blue
  float deviation[3] = {1, 1, 1};
  uint32_t padding = 114;  // the grey level of all that lies outside the frame
};

// An object's size is the square root of its box's area. A tile is the part of the frame that
// shrinks `object_size` to `target_size` when it fills the input, so equal sizes mean no scaling.
// The normalised box area (NBA) is target_size^2 / (input width * input height).
struct TilingPrior {
  float target_size = 0;    // in input pixels; 0 if the model takes whole frames
  float object_size = 0;    // in frame pixels, typical of the training set
  float overlap = 1.5F;     // the least that neighbouring tiles share, in object sizes
  uint32_t estimate = 0;    // 1: by default, measure the object size in the picture
  float object_metres = 0;  // the size on the ground, for use with an altitude; 0 if unknown
  float field_of_view = 0;  // of the training camera, in degrees across the width; 0 if unknown

  constexpr bool enabled() const { return target_size > 0; }
};

}  // namespace ocelli
