// A view of a tensor together with its memory: what layers and kernels read and write.
#pragma once

#include <cstdint>

#include "core/nn/plan_format.h"

namespace ocelli::nn {

struct Image {
  const View* view = nullptr;
  int8_t* memory = nullptr;  // the start of the view's buffer

  // The start of a row's margin.
  int8_t* line(int32_t y) const {
    return memory + (y < view->ring_rows ? y : y % view->ring_rows) * view->row_bytes;
  }
  int8_t* row(int32_t y) const { return line(y) + view->margin * view->pixel_bytes; }
  // Pixels are numbered in reading order.
  int8_t* pixel(int32_t index) const {
    return row(index / view->width) + index % view->width * view->pixel_bytes;
  }
};

// Walks the pixels of an image in reading order, over margins and round the ring.
class Cursor {
 public:
  Cursor(Image image, int32_t pixel) : image_(image), step_(image.view->pixel_bytes) {
    enter(pixel);
  }

  int8_t* get() const { return at_; }
  int32_t step() const { return step_; }

  // How many pixels from here on are evenly spaced.
  int32_t run() const { return run_; }

  // `pixels` is at most run().
  void advance(int32_t pixels) {
    at_ += pixels * step_;
    run_ -= pixels;
    if (run_ == 0) enter(run_end_);
  }

  int8_t* next() {
    int8_t* const pixel = at_;
    advance(1);
    return pixel;
  }

 private:
  void enter(int32_t pixel) {
    const View& view = *image_.view;
    const int32_t y = pixel / view.width;
    const int32_t x = pixel - y * view.width;
    const int32_t slot = y < view.ring_rows ? y : y % view.ring_rows;
    const bool gapless = view.row_bytes == int64_t{view.width} * step_;
    at_ = image_.memory + slot * view.row_bytes + (view.margin + x) * step_;
    run_ = (gapless ? view.ring_rows - slot : 1) * view.width - x;
    run_end_ = pixel + run_;
  }

  Image image_;
  int8_t* at_ = nullptr;
  int32_t step_, run_ = 0, run_end_ = 0;
};

// The columns, padding included, that the windows of this many outputs cover.
constexpr int64_t reach(const reference::WindowAxis& x, int64_t outputs) {
  return (outputs - 1) * x.stride + int64_t{x.filter - 1} * x.dilation + 1;
}

// The columns of a whole input row with its padding on both sides.
constexpr int64_t padded_width(const reference::WindowAxis& x) {
  return std::max<int64_t>(x.padding + x.input, reach(x, x.output));
}

// Whether each output pixel comes from the input pixel in its place, and from no other.
constexpr bool is_pointwise(const reference::Window& window) {
  const auto is_plain = [](const reference::WindowAxis& axis) {
    return axis.filter == 1 && axis.padding == 0 && axis.input == axis.output &&
           (axis.stride == 1 || axis.output == 1);
  };
  return is_plain(window.y) && is_plain(window.x);
}

// The taps [first, end) of a window that fall inside the input. The others fall on padding.
struct Taps {
  int32_t first, end;

  constexpr int32_t count() const { return end - first; }
};

constexpr Taps taps_inside(const reference::WindowAxis& axis, int32_t at) {
  const int32_t origin = axis.source(at, 0);
  const auto taps_before = [&](int32_t position) {
    const int32_t distance = std::max<int32_t>(position - origin, 0);
    return std::min(axis.dilation == 1 ? distance : (distance + axis.dilation - 1) / axis.dilation,
                    axis.filter);
  };
  return {taps_before(0), taps_before(axis.input)};
}

}  // namespace ocelli::nn
