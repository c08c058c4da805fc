// A depthwise convolution of stride 1 or 2, and its gradients, a plane at a time.
#pragma once

#include "host/train/cpu/plane.h"

namespace ocelli::train::cpu {

template <typename Isa>
class Depthwise {
  using R = Runs<Isa>;
  using Vector = typename Isa::Vector;
  using Channel = Plane<Isa>;

 public:
  template <int kStride>
  static void forward(const Step& step, Part& part) {
    const Map &in = *step.inputs[0], &out = *step.output;
    const int k = step.kernel;
    const Channel x(in, k, part);
    Vector* const row = R::take(part, out.width);
    Taps taps(k, part);
    for (int i = 0; i < k * k; ++i) taps.add(i / k - step.padding, i % k - step.padding, i, x);
    Channel::for_each(in, part, [&](int c, int group) {
      x.read(in, c, group);
      for (int y = 0; y < out.height; ++y) {
        filter<kStride, 1>(taps, step.weights + c * k * k, x, y * kStride, out.width, row);
        R::write(out, Channel::row_of(out, c, group, y), row, part.index);
      }
    });
  }

  template <int kStride>
  static void backward(const Step& step, float* weight_gradient, Part& part) {
    const Map &in = *step.inputs[0], &out = *step.output;
    const int k = step.kernel;
    const Channel x(in, k, part), dz(out, k, part);
    Vector* const row = R::take(part, in.width + kStride);

    // Which weights reach an input pixel depends on its place within the stride.
    Taps phases[2][2] = {{{k, part}, {k, part}}, {{k, part}, {k, part}}};
    for (int i = k * k - 1; i >= 0; --i) {
      const int down = i / k - step.padding, across = i % k - step.padding;
      const int py = down & (kStride - 1), px = across & (kStride - 1);
      phases[py][px].add((py - down) / kStride, (px - across) / kStride, i, dz);
    }

    Channel::for_each(in, part, [&](int c, int group) {
      x.read(in, c, group);
      dz.read_gradient(out, c, group);
      float* const dw = weight_gradient + c * k * k;
      if (k == 3) {
        correlate<kStride, 3, 3>(x, dz, step, 0, 0, dw);
      } else if (k == 5 && Isa::kRows == 8) {
        correlate<kStride, 5, 5>(x, dz, step, 0, 0, dw);
      } else {
        for (int ky = 0; ky < k; ++ky) {
          for (int kx = 0; kx < k; kx += 7) {
            with_constant<7>(k - kx,
                             [&]<int kN>() { correlate<kStride, 1, kN>(x, dz, step, ky, kx, dw); });
          }
        }
      }
      for (int y = 0; in.g && y < in.height; ++y) {
        for (int px = 0; px < kStride; ++px) {
          filter<1, kStride>(phases[y % kStride][px], step.weights + c * k * k, dz, y / kStride,
                             R::divide_up(in.width, kStride), row + px);
        }
        R::write_gradient(in, Channel::row_of(in, c, group, y), row, part.index);
      }
    });
  }

 private:
  struct Tap {
    int down, offset, weight;
  };

  // In order of `down`.
  struct Taps {
    Taps(int kernel, Part& part)
        : begin(static_cast<Tap*>(part.take(sizeof(Tap) * kernel * kernel))), end(begin) {}
    void add(int down, int across, int weight, const Channel& plane) {
      *end++ = {down, down * plane.pitch + across, weight};
    }
    Tap *begin, *end;
  };

  // out[i * kOutStep] = the taps' sum around plane[y][i * kInStep], for i below n.
  template <int kInStep, int kOutStep>
  [[gnu::noinline]] static void filter(Taps taps, const float* weights, const Channel& plane, int y,
                                       int n, Vector* out) {
    while (taps.begin < taps.end && y + taps.begin->down < 0) ++taps.begin;
    while (taps.begin < taps.end && y + taps.end[-1].down >= plane.height) --taps.end;
    constexpr int kStrip = 12;
    const Vector* in = plane[y];
    for (int strips = R::divide_up(n, kStrip); strips > 0; --strips) {
      with_constant<kStrip>(R::divide_up(n, strips), [&]<int kLength>() {
        Vector sums[kLength] = {};
        for (const Tap* tap = taps.begin; tap < taps.end; ++tap) {
          const Vector weight = R::all(weights[tap->weight]);
          const Vector* values = in + tap->offset;
#pragma GCC unroll 12
          for (int i = 0; i < kLength; ++i) sums[i] += weight * values[i * kInStep];
        }
#pragma GCC unroll 12
        for (int i = 0; i < kLength; ++i) out[i * kOutStep] = sums[i];
        in += kLength * kInStep;
        out += kLength * kOutStep;
        n -= kLength;
      });
    }
  }

  // Adds the gradient of a block of kDown x kAcross weights, whose first is at (ky, kx).
  template <int kStride, int kDown, int kAcross>
  [[gnu::noinline]] static void correlate(const Channel& x, const Channel& dz, const Step& step,
                                          int ky, int kx, float* dw) {
    Vector sums[kDown][kAcross] = {};
    const int pitch = x.pitch;
    for (int y = 0; y < dz.height; ++y) {
      const int top = y * kStride - step.padding + ky;
      if (top + kDown <= 0 || top >= x.height) continue;
      const Vector* window = x[top] - step.padding + kx;
      for (const Vector *g = dz[y], *end = g + dz.width; g < end; ++g, window += kStride) {
#pragma GCC unroll 5
        for (int r = 0; r < kDown; ++r) {
#pragma GCC unroll 7
          for (int i = 0; i < kAcross; ++i) sums[r][i] += *g * window[r * pitch + i];
        }
      }
    }
    constexpr int kFours = (kAcross + 3) / 4;
#pragma GCC unroll 5
    for (int r = 0; r < kDown; ++r, dw += step.kernel) {
      Vector row[4 * kFours] = {};
#pragma GCC unroll 7
      for (int i = 0; i < kAcross; ++i) row[i] = sums[r][i];
      const Vector totals[] = {R::template totals<4>(row),
                               R::template totals<4>(row + 4 * kFours - 4)};
#pragma GCC unroll 7
      for (int i = 0; i < kAcross; ++i) dw[ky * step.kernel + kx + i] += totals[i / 4][i % 4];
    }
  }
};

}  // namespace ocelli::train::cpu
