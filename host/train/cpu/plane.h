// One channel of one group of images, in floats, with a border for windows to reach into.
#pragma once

#include "host/train/cpu/runs.h"

namespace ocelli::train::cpu {

template <typename Isa>
class Plane {
  using R = Runs<Isa>;
  using Vector = typename Isa::Vector;

 public:
  Plane(const Map& shape, int border, Part& part)
      : height(shape.height),
        width(shape.width),
        pitch((width + border) | 1),  // a row's right border is the next row's left
        size_((height + 2 * border + 1) * pitch),
        memory_(R::take(part, size_)),
        origin_(memory_ + border * pitch + border) {}

  // Calls visit(channel, group) for the part's share of a map's planes.
  template <typename Visit>
  static void for_each(const Map& map, const Part& part, Visit visit) {
    const int planes = map.channels * map.groups;
    for (int i = planes * part.index / part.count; i < planes * (part.index + 1) / part.count;
         ++i) {
      visit(i / map.groups, i % map.groups);
    }
  }

  static typename R::Run row_of(const Map& map, int channel, int group, int y) {
    return {channel, (int64_t{group} * map.height + y) * map.width, map.width};
  }

  Vector* operator[](int y) const { return origin_ + y * pitch; }

  void fill(float value) const {
    for (int i = 0; i < size_; ++i) memory_[i] = R::all(value);
  }
  void read(const Map& map, int channel, int group) const {
    for (int y = 0; y < height; ++y) R::read(map, row_of(map, channel, group, y), (*this)[y]);
  }
  void read_gradient(const Map& map, int channel, int group) const {
    for (int y = 0; y < height; ++y) {
      R::read_gradient(map, row_of(map, channel, group, y), (*this)[y]);
    }
  }

  const int height, width, pitch;

 private:
  int size_;
  Vector *memory_, *origin_;
};

}  // namespace ocelli::train::cpu
