#include "core/nn/kernels/planes.h"

#include "core/base/bytes.h"

namespace ocelli::nn::planes {

bool covers_windows(const FilterJob& job) {
  const View& in = *job.input.view;
  const reference::WindowAxis& x = job.parameters->window.x;
  const int64_t last_line =
      int64_t{in.channels - 1} * in.channel_bytes + int64_t{in.height - 1} * in.row_bytes;
  return is_staged(in) && in.pixel_bytes == 2 && in.ring_rows == in.height &&
         in.margin == x.padding && last_line + 2 * reach(x, x.output) <= in.buffer.bytes;
}

bool accepts_stage(const FilterJob& job) {
  return is_staged(*job.output.view) && job.output.view->pixel_bytes == 2;
}

void stage(const FilterJob& job) {
  const int32_t width = job.input.view->width;
  const int32_t channels = job.input.view->channels;
  const int32_t plane_bytes = job.output.view->channel_bytes;
  const int32_t zero = job.parameters->input_zero_point;
  for (int32_t y = job.first / width; y < job.end / width; ++y) {
    const int8_t* const pixels = job.input.row(y);
    int8_t* const lines = job.output.row(y);
    // Four columns at a time share a pass over the channels.
    int32_t x = 0;
    for (; x + 4 <= width; x += 4) {
      const int8_t* from = pixels + x * channels;
      const int8_t* const end = from + channels;
      for (int8_t* to = lines + 2 * x; from != end; ++from, to += plane_bytes) {
        const int32_t a = from[0], b = from[channels], c = from[2 * channels],
                      d = from[3 * channels];
        store<int16_t>(to, a - zero);
        store<int16_t>(to + 2, b - zero);
        store<int16_t>(to + 4, c - zero);
        store<int16_t>(to + 6, d - zero);
      }
    }
    for (; x < width; ++x) {
      for (int32_t c = 0; c < channels; ++c) {
        store<int16_t>(lines + c * plane_bytes + 2 * x, pixels[x * channels + c] - zero);
      }
    }
  }
}

}  // namespace ocelli::nn::planes
