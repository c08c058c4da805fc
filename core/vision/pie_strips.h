// Strips (see strips.h) that the ESP32-S3's vector unit sums. They hold the same sums as the
// others.
#pragma once

#include "core/base/xtensa.h"
#include "core/vision/strips.h"

namespace ocelli::strips::pie {

// A strip is aligned to 16 bytes, and has room for its length rounded up to this many elements.
constexpr int kMultiple = 16;

// Both sum `count` rows, which may start anywhere. They read up to this far past each.
constexpr int kOverread = 64;

struct Rows {
  const uint8_t* top;
  ptrdiff_t stride;
  const uint16_t* weights;
  int count;
};

// As ByteSums has them.
void sum_bytes(const Rows& rows, int bytes, uint16_t* sums);

// Red, green and blue, each in a plane of `plane` elements.
void sum_rgb565(const Rows& rows, bool big_endian, int pixels, int plane, uint16_t* sums);

template <int kPlane>
struct PlanarRgb565 {
  using Element = uint16_t;
  static constexpr int kElements = 1, kDownBits = 5, kPixelMultiple = 2;

  struct Mean {
    static constexpr int kBits = Rgb565Mean::kBits;
    uint32_t red = 0, green = 0, blue = 0;

    void add(const uint16_t* strip, ptrdiff_t at, uint32_t weight) {
      red += strip[at] * weight;
      green += strip[at + kPlane] * weight;
      blue += strip[at + 2 * kPlane] * weight;
    }
    Rgb colour() const { return pixel_formats::FiveSixFive::widen(red, green, blue); }
  };
};

}  // namespace ocelli::strips::pie
