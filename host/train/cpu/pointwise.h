// A 1x1 convolution and its gradients, as three matrix products over tiles of pixels.
//
// Isa::dot(sum, a, b) adds the products of the kDepth values in each lane of two operands.
// Isa::pack(values, stride) makes an operand of kDepth vectors, and Isa::pack(float...) one lane.
#pragma once

#include "host/train/cpu/runs.h"

namespace ocelli::train::cpu {

template <typename Isa>
class Pointwise : Runs<Isa> {
  using R = Runs<Isa>;
  using R::divide_up, R::least, R::take;
  using typename R::Vector;
  static constexpr int kDepth = Isa::kDepth, kRows = Isa::kRows, kColumns = 3;

 public:
  static void forward(const Step& step, Part& part) {
    const Map &in = *step.inputs[0], &out = *step.output;
    const Tiles tiles(out, part);
    const Filters filters(step.weights, out.channels, in.channels, in.channels, 1, part);
    Vector* const x = take(part, filters.depth * tiles.pitch);
    Vector* const rows = take(part, kRows * tiles.pitch);
    tiles.for_each([&](int64_t first, int n) {
      for (int c = 0; c < in.channels; c += kDepth) {
        for (int i = 0; i < least(kDepth, in.channels - c); ++i) {
          R::read(in, {c + i, first, n}, rows + i * tiles.pitch);
        }
        pack_channels(rows, tiles.pitch, n, x + c / kDepth * tiles.pitch);
      }
      for (int c = 0; c < out.channels; c += kRows) {
        multiply(filters, c, x, tiles.pitch, n, rows);
        for (int i = 0; i < least(kRows, out.channels - c); ++i) {
          R::write(out, {c + i, first, n}, rows + i * tiles.pitch, part.index);
        }
      }
    });
  }

  static void backward(const Step& step, float* weight_gradient, Part& part) {
    const Map &in = *step.inputs[0], &out = *step.output;
    const Tiles tiles(out, part);
    const int pitch = tiles.pitch, short_pitch = pitch / kDepth | 1;
    const Filters filters(step.weights, in.g ? in.channels : 0, out.channels, 1, in.channels, part);
    Vector* const dz_by_channel = take(part, filters.depth * pitch);
    Vector* const dz_by_pixel = take(part, (out.channels + kColumns) * short_pitch);
    Vector* const x = take(part, kRows * short_pitch);
    Vector* const rows = take(part, kRows * pitch);
    tiles.for_each([&](int64_t first, int n) {
      for (int c = 0; c < out.channels; c += kDepth) {
        for (int i = 0; i < least(kDepth, out.channels - c); ++i) {
          R::read_gradient(out, {c + i, first, n}, rows + i * pitch);
          pack_pixels(rows + i * pitch, n, dz_by_pixel + (c + i) * short_pitch);
        }
        if (in.g) pack_channels(rows, pitch, n, dz_by_channel + c / kDepth * pitch);
      }
      for (int c = 0; c < in.channels; c += kRows) {
        const int channels = least(kRows, in.channels - c);
        for (int i = 0; i < channels; ++i) {
          R::read(in, {c + i, first, n}, rows);
          pack_pixels(rows, n, x + i * short_pitch);
        }
        for (int f = 0; f < out.channels; f += kColumns) {
          correlate(x, dz_by_pixel + f * short_pitch, short_pitch, divide_up(n, kDepth), channels,
                    least(kColumns, out.channels - f), weight_gradient + f * in.channels + c,
                    in.channels);
        }
        if (!in.g) continue;
        multiply(filters, c, dz_by_channel, pitch, n, rows);
        for (int i = 0; i < channels; ++i) {
          R::write_gradient(in, {c + i, first, n}, rows + i * pitch, part.index);
        }
      }
    });
  }

 private:
  // A part's pixels, in tiles whose rows stay in the first cache.
  struct Tiles {
    Tiles(const Map& map, const Part& part)
        : begin(map.pixels * part.index / part.count),
          end(map.pixels * (part.index + 1) / part.count) {
      constexpr int kUsual = 54;
      const int count = divide_up(end - begin, kUsual) + (end == begin);
      size = divide_up(divide_up(end - begin, count), 2 * kColumns) * 2 * kColumns;
      pitch = size + 1;  // odd, so that rows spread over the cache's sets
    }
    template <typename Visit>
    void for_each(Visit visit) const {
      for (int64_t first = begin; first < end; first += size)
        visit(first, least(size, end - first));
    }
    int64_t begin, end;
    int size, pitch;
  };

  // A matrix as [block of kRows rows][depth][row], with zeros to fill it up.
  struct Filters {
    Filters(const float* weights, int rows, int columns, int row_step, int column_step, Part& part)
        : depth(divide_up(columns, kDepth)),
          words(static_cast<float*>(
              part.take(sizeof(float) * divide_up(rows, kRows) * kRows * depth))) {
      for (int block = 0; block < rows; block += kRows) {
        for (int c = 0; c < columns; c += kDepth) {
          float* word = words + block * depth + c / kDepth * kRows;
          const float* weight = weights + block * row_step + c * column_step;
          for (int r = least(kRows, rows - block); r > 0; --r, weight += row_step) {
            *word++ = Isa::pack(*weight, kDepth > 1 && c + 1 < columns ? weight[column_step] : 0);
          }
        }
      }
    }
    int depth;
    float* words;
  };

  static void pack_channels(const Vector* rows, int pitch, int n, Vector* operands) {
    for (int i = 0; i < n; ++i) operands[i] = Isa::pack(rows + i, pitch);
  }

  static void pack_pixels(Vector* row, int n, Vector* operands) {
    row[n] = Vector{};
    for (int i = 0; i < n; i += kDepth) operands[i / kDepth] = Isa::pack(row + i, 1);
  }

  // rows[r] = the sum over d of filters[first + r][d] * x[d], for `n` pixels.
  [[gnu::noinline]] static void multiply(const Filters& filters, int first, const Vector* x,
                                         int pitch, int n, Vector* rows) {
    for (int p = 0; p < n; p += kColumns) {
      with_constant<kColumns>(n - p, [&]<int kPixels>() {
        Vector sums[kRows][kPixels] = {};
        const float* word = filters.words + first * filters.depth;
        const Vector* values = x + p;
        for (int d = filters.depth; d > 0; --d, word += kRows, values += pitch) {
#pragma GCC unroll 8
          for (int r = 0; r < kRows; ++r) {
            const Vector weight = Isa::broadcast(word + r);
#pragma GCC unroll 3
            for (int i = 0; i < kPixels; ++i) sums[r][i] = Isa::dot(sums[r][i], weight, values[i]);
          }
        }
#pragma GCC unroll 8
        for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 3
          for (int i = 0; i < kPixels; ++i) rows[r * pitch + p + i] = sums[r][i];
        }
      });
    }
  }

  // dw[f][c] += the sum over pixels and images of dz[f] * x[c].
  [[gnu::noinline]] static void correlate(const Vector* x, const Vector* dz, int pitch, int n,
                                          int channels, int filters, float* dw, int dw_pitch) {
    Vector sums[kColumns][kRows] = {};
    for (; n > 0; --n, ++x, ++dz) {
#pragma GCC unroll 8
      for (int c = 0; c < kRows; ++c) {
#pragma GCC unroll 3
        for (int f = 0; f < kColumns; ++f) {
          sums[f][c] = Isa::dot(sums[f][c], x[c * pitch], dz[f * pitch]);
        }
      }
    }
    Vector totals[kColumns];
#pragma GCC unroll 3
    for (int f = 0; f < kColumns; ++f) totals[f] = R::template totals<kRows>(sums[f]);
    for (int f = 0; f < filters; ++f, dw += dw_pitch) {
      if (channels == kRows) {  // a constant count makes this one vector addition
        for (int c = 0; c < kRows; ++c) dw[c] += totals[f][c];
      } else {
        for (int c = 0; c < channels; ++c) dw[c] += totals[f][c];
      }
    }
  }
};

}  // namespace ocelli::train::cpu
