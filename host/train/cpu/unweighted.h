// The layers without weights, and their gradients.
#pragma once

#include <cmath>

#include "host/train/cpu/plane.h"

namespace ocelli::train::cpu {

template <typename Isa>
class Unweighted {
  using R = Runs<Isa>;
  using Vector = typename Isa::Vector;
  using Channel = Plane<Isa>;

 public:
  static void add(const Step& step, Part& part) {
    Vector a[kRun], b[kRun];
    for_each_run(*step.output, part, [&](typename R::Run run) {
      R::read(*step.inputs[0], run, a);
      R::read(*step.inputs[1], run, b);
      for (int i = 0; i < run.n; ++i) a[i] += b[i];
      R::write(*step.output, run, a, part.index);
    });
  }

  static void add_backward(const Step& step, int input, Part& part) {
    Vector dz[kRun];
    for_each_run(*step.output, part, [&](typename R::Run run) {
      R::read_gradient(*step.output, run, dz);
      R::write_gradient(*step.inputs[input], run, dz, part.index);
    });
  }

  // Concatenation, space to depth, upsampling and max pooling, which all pick their input's values.
  static void pick(const Step& step, int input, Part& part) {
    const Map &in = *step.inputs[input], &out = *step.output;
    const Windows windows(step, input, part);
    Vector* const row = R::take(part, out.width);
    Channel::for_each(in, part, [&](int c, int group) {
      windows.x.read(in, c, group);
      windows.for_each_row(c, [&](int channel, int tap, int y) {
        if (windows.pools) {
          for (int i = 0; i < out.width; ++i) row[i] = windows.greatest(y, i);
        } else {
          const Vector* from = windows.start(windows.x, y, tap);
          for (int i = 0; i < out.width; ++i) row[i] = from[windows.place(i)];
        }
        R::write(out, Channel::row_of(out, channel, group, y), row, part.index);
      });
    });
  }

  static void pick_backward(const Step& step, int input, Part& part) {
    const Map &in = *step.inputs[input], &out = *step.output;
    const Windows windows(step, input, part);
    const Channel dx(in, step.kernel, part);
    Vector* const row = R::take(part, out.width);
    Channel::for_each(in, part, [&](int c, int group) {
      dx.fill(0);
      if (windows.pools) windows.x.read(in, c, group);
      windows.for_each_row(c, [&](int channel, int tap, int y) {
        R::read_gradient(out, Channel::row_of(out, channel, group, y), row);
        Vector* const to = windows.start(dx, y, tap);
        for (int i = 0; i < out.width; ++i) {
          if (windows.pools) {
            windows.give_to_greatest(y, i, row[i], dx);
          } else {
            to[windows.place(i)] += row[i];
          }
        }
      });
      for (int y = 0; y < in.height; ++y) {
        R::write_gradient(in, Channel::row_of(in, c, group, y), dx[y], part.index);
      }
    });
  }

 private:
  static constexpr int kRun = 64;

  template <typename Visit>
  static void for_each_run(const Map& map, const Part& part, Visit visit) {
    const int area = map.height * map.width;
    Channel::for_each(map, part, [&](int c, int group) {
      for (int i = 0; i < area; i += kRun) {
        visit({c, int64_t{group} * area + i, R::least(kRun, area - i)});
      }
    });
  }

  struct Windows {
    Windows(const Step& step, int input, Part& part)
        : x(*step.inputs[input], step.kernel, part),
          pools(step.kind == LayerKind::kMaxPool),
          kernel(step.kernel),
          stride(step.stride),
          padding(step.padding),
          halving(step.kind == LayerKind::kUpsample),
          channels(step.inputs[input]->channels),
          first_channel(input * step.inputs[0]->channels),
          height(step.output->height) {
      if (pools) x.fill(-INFINITY);
    }

    // Calls visit(output channel, tap, y) for the rows that an input channel gives.
    template <typename Visit>
    void for_each_row(int channel, Visit visit) const {
      for (int tap = 0; tap < (pools ? 1 : kernel * kernel); ++tap) {
        for (int y = 0; y < height; ++y) visit(first_channel + tap * channels + channel, tap, y);
      }
    }

    int place(int i) const { return i * stride >> halving; }
    Vector* start(const Channel& plane, int y, int tap) const {
      return plane[place(y) + tap / kernel - padding] + tap % kernel - padding;
    }

    Vector greatest(int y, int i) const {
      Vector best = R::all(-INFINITY);
      for (int tap = 0; tap < kernel * kernel; ++tap) {
        const Vector value = start(x, y, tap)[place(i)];
        best = value > best ? value : best;
      }
      return best;
    }

    void give_to_greatest(int y, int i, Vector gradient, const Channel& dx) const {
      const Vector best = greatest(y, i);
      for (int tap = 0; tap < kernel * kernel; ++tap) {
        const Vector share = start(x, y, tap)[place(i)] == best ? gradient : Vector{};
        start(dx, y, tap)[place(i)] += share;
        gradient -= share;
      }
    }

    Channel x;
    bool pools;
    int kernel, stride, padding, halving, channels, first_channel, height;
  };
};

}  // namespace ocelli::train::cpu
