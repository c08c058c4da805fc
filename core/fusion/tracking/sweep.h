// Finds the regions that a box overlaps without trying them all: they are sorted by their left
// edge.
#pragma once

#include "core/base/arithmetic.h"
#include "core/base/span.h"
#include "core/vision/detection.h"

namespace ocelli::fusion {

// A box of the image plane in few bytes, and whose it is.
struct Region {
  Region() = default;
  Region(const Box& box, size_t owner)
      : x1(step(box.x1)),
        y1(step(box.y1)),
        x2(step(box.x2)),
        y2(step(box.y2)),
        index(static_cast<int16_t>(owner)) {}

  int16_t x1, y1, x2, y2, index;

 private:
  static int16_t step(float x) { return static_cast<int16_t>(quantise(8192 * x, -16000, 16000)); }
};

class Sweep {
 public:
  // Sorts `regions`, which must outlive it.
  explicit Sweep(Span<Region> regions) : regions_(regions) {
    std::sort(regions.begin(), regions.end(), [](const Region& a, const Region& b) {
      return a.x1 != b.x1 ? a.x1 < b.x1 : a.index < b.index;
    });
    for (const Region& region : regions) widest_ = std::max(widest_, region.x2 - region.x1);
  }

  // Calls `visit(index)` for each region that overlaps the box.
  template <typename Visit>
  void for_each(const Box& box, const Visit& visit) const {
    const Region query(box, 0);
    const Region* region = std::lower_bound(regions_.begin(), regions_.end(), query.x1 - widest_,
                                            [](const Region& r, int x) { return r.x1 < x; });
    for (; region != regions_.end() && region->x1 <= query.x2; ++region) {
      if (region->x2 >= query.x1 && region->y1 <= query.y2 && region->y2 >= query.y1)
        visit(region->index);
    }
  }

 private:
  Span<Region> regions_;
  int widest_ = 0;
};

}  // namespace ocelli::fusion
