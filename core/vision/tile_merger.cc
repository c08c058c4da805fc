#include "core/vision/tile_merger.h"

#include <algorithm>
#include <cmath>

#include "core/vision/nms.h"

namespace ocelli {
namespace {

// Pairs are made in rounds, so that the surest come first.
constexpr float kLeastLikeness = 0.3F;
constexpr float kRounds[] = {0.8F, 0.55F, kLeastLikeness};

// The better box, with whatever the other saw beyond the strip that their tiles share.
Detection joined(const Detection& a, const Detection& b, const Box& strip) {
  Detection result = a.score >= b.score ? a : b;
  const Box both = enclosing(a.box, b.box);
  if (both.x1 < strip.x1) result.box.x1 = both.x1;
  if (both.y1 < strip.y1) result.box.y1 = both.y1;
  if (both.x2 > strip.x2) result.box.x2 = both.x2;
  if (both.y2 > strip.y2) result.box.y2 = both.y2;
  return result;
}

}  // namespace

float TileMerger::likeness(const Box& a, const Box& b, const Box& strip) const {
  const Box part_a = intersection(a, strip), part_b = intersection(b, strip);
  if (part_a.empty() || part_b.empty()) return 0;
  const float overlap = iou(part_a, part_b);
  if (cell_size_ == 0) return overlap;
  // The grids of two tiles are out of step, so one centre may land in cells that barely touch.
  const float distance =
      std::max(std::fabs(a.centre_x() - b.centre_x()), std::fabs(a.centre_y() - b.centre_y()));
  const float reach = std::max(cell_size_, grid_.object_size() / 2);
  return std::max(overlap, 1 - (1 - kLeastLikeness) * distance / reach);
}

// Folds each of the tile's detections, which run from size_ to `end`, into its partner among those
// from `earlier` to size_. Returns the end of the ones that had none.
Detection* TileMerger::join_partners(Span<const Box> strips, Detection* earlier, Detection* end) {
  Detection* const first = memory_.begin() + size_;
  for (const float least : kRounds) {
    for (Detection* found = first; found != end;) {
      Detection* partner = nullptr;
      const Box* shared = nullptr;
      float best = least;
      for (const Box& strip : strips) {
        if (intersection(found->box, strip).empty()) continue;
        for (Detection* other = earlier; other != first; ++other) {
          if (other->label != found->label || other->score < sure_score_) continue;
          const float alike = likeness(other->box, found->box, strip);
          // Ties must not go by the order in memory, which faint boxes disturb.
          const bool wins_tie =
              alike == best && partner != nullptr && ranks_before(*other, *partner);
          if (alike <= best && !wins_tie) continue;
          best = alike;
          partner = other;
          shared = &strip;
        }
      }
      if (partner == nullptr) {
        ++found;
        continue;
      }
      *partner = joined(*partner, *found, *shared);
      std::swap(*partner, *earlier++);
      *found = *--end;
    }
  }
  return end;
}

// Of two boxes from different tiles that are alike, drops the worse if it is faint. It goes even if
// the better one goes too, so that the order of the comparisons does not matter.
Detection* TileMerger::drop_faint_repeats(Span<const Box> strips, Detection* earlier,
                                          Detection* end) {
  Detection* const first = memory_.begin() + size_;
  // Until all have been compared, a dropped box is marked by the complement of its label.
  const auto label_of = [](const Detection& d) { return d.label < 0 ? ~d.label : d.label; };
  for (Detection* found = first; found != end; ++found) {
    for (const Box& strip : strips) {
      if (intersection(found->box, strip).empty()) continue;
      for (Detection* other = earlier; other != first; ++other) {
        Detection& worse = other->score < found->score ? *other : *found;
        if (worse.score < sure_score_ && label_of(*other) == label_of(*found) &&
            likeness(other->box, found->box, strip) > kLeastLikeness) {
          worse.label = ~label_of(worse);
        }
      }
    }
  }
  return std::remove_if(earlier, end, [](const Detection& d) { return d.label < 0; });
}

void TileMerger::add_tile(int index, size_t count) {
  const Box window = grid_.window(index);
  Detection* const first = memory_.begin() + size_;
  Detection* open = memory_.begin() + settled_;

  Box strips[2] = {};  // shared with the tile to the left, and with the row above
  if (index % grid_.columns() != 0) {
    strips[0] = intersection(window, grid_.window(index - 1));
  } else {
    open = std::partition(open, first, [&](const Detection& d) { return d.box.y2 <= window.y1; });
    settled_ = open - memory_.begin();
  }
  if (index >= grid_.columns()) {
    strips[1] = intersection(window, grid_.window(index - grid_.columns()));
  }
  Detection* const near = std::partition(
      open, first, [&](const Detection& d) { return intersection(d.box, window).empty(); });
  Detection* const faint =
      std::find_if(first, first + count, [&](const Detection& d) { return d.score < sure_score_; });
  Detection* end = join_partners(strips, near, faint);
  for (const Detection* next = faint; next != first + count; ++next) *end++ = *next;

  // The margin allows for two tiles that each put a centre on the other's side of their border.
  const float margin = std::max(grid_.object_size() / 4, cell_size_ / 2);
  const Box own = grid_.territory(index);
  end = std::remove_if(first, end, [&](const Detection& d) {
    const float x = d.box.centre_x(), y = d.box.centre_y();
    return x < own.x1 - margin || x > own.x2 + margin || y < own.y1 - margin || y > own.y2 + margin;
  });
  size_ = drop_faint_repeats(strips, near, end) - memory_.begin();
}

}  // namespace ocelli
