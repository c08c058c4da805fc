// The pixel work of augmentation: rotation, scaling and recolouring in one pass.
#pragma once

#include <array>
#include <cstdint>

#include "core/vision/detection.h"
#include "host/train/job/image_pack.h"

namespace ocelli::train {

// RGB pixels that the caller owns.
struct Canvas {
  uint8_t* pixels;
  int width, height;
};

// (x, y) goes to (xx x + xy y + x0, yx x + yy y + y0).
struct Affine {
  float xx, xy, x0, yx, yy, y0;

  // Gives `window` the size `width` (negative to mirror it) by `height`, turns it by `angle`
  // radians, and puts its centre at (x, y).
  static Affine placing(const Box& window, float width, float height, float angle, float x,
                        float y);

  Affine after_scaling(float x, float y) const { return {xx * x, xy * y, x0, yx * x, yy * y, y0}; }
  Affine inverse() const;

  // The bounds of the ellipse in `box`. Bounds of the turned corners would be too loose.
  Box apply(const Box& box) const;
};

struct ColourChange {
  float brightness = 1, contrast = 1, saturation = 1;
  float hue = 0;  // radians about the grey axis
};

// Rows of red, green, blue and an offset.
using ColourMatrix = std::array<std::array<float, 4>, 3>;
ColourMatrix colour_matrix(const ColourChange& change);

// Draws `picture`, as ImagePack gives it, inside `region`. Leaves alone what it does not cover.
void warp(const Picture& picture, const Affine& placement, const ColourMatrix& colours,
          const Box& region, const Canvas& canvas);

// `colour` holds red in its low byte, then green and blue.
void fill(const Box& region, uint32_t colour, const Canvas& canvas);

}  // namespace ocelli::train
