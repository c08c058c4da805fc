#include "core/fusion/tracking/assignment.h"

namespace ocelli::fusion {
namespace {

// Dijkstra's search from one unmatched box. Distances are losses of profit, a box's profit being
// its gain less its track's price. A path ends at a free track, or at a box that gives its track
// up.
class Search {
 public:
  Search(Span<const Candidates> boxes, Span<AssignmentColumn> columns, int16_t* matches)
      : boxes_(boxes), columns_(columns), matches_(matches) {}

  void add(int16_t first) {
    reached_ = kUnmatched;
    int32_t end = 0;
    int16_t quitter = first, free = kUnmatched;
    relax(first, 0);
    for (int16_t t = nearest(); t != kUnmatched && columns_[t].distance < end; t = nearest()) {
      AssignmentColumn& column = columns_[t];
      if (column.owner == kUnmatched) {
        end = column.distance;
        free = t;
        break;
      }
      column.scanned = true;
      const int32_t given_up = column.distance + gain(column.owner, t) - column.price;
      if (given_up < end) {
        end = given_up;
        quitter = column.owner;
      }
      relax(column.owner, given_up);
    }

    int16_t t = free != kUnmatched ? free : std::exchange(matches_[quitter], kUnmatched);
    while (t != kUnmatched) {
      const int16_t box = columns_[t].owner = columns_[t].via;
      t = std::exchange(matches_[box], t);
    }
    for (t = reached_; t != kUnmatched; t = columns_[t].next) {
      if (columns_[t].scanned) columns_[t].price += end - columns_[t].distance;
      columns_[t].scanned = false;
      columns_[t].via = kUnmatched;
    }
  }

 private:
  int32_t gain(int16_t box, int16_t track) const {
    const Candidates& candidates = boxes_[box];
    return candidates
        .gains[std::find(candidates.tracks, candidates.tracks + candidates.count, track) -
               candidates.tracks];
  }

  void relax(int16_t box, int32_t distance) {
    const Candidates& candidates = boxes_[box];
    for (int i = 0; i < candidates.count; ++i) {
      AssignmentColumn& column = columns_[candidates.tracks[i]];
      const int32_t further = distance - (candidates.gains[i] - column.price);
      if (column.via == kUnmatched) {
        column.next = std::exchange(reached_, candidates.tracks[i]);
      } else if (column.scanned || further >= column.distance) {
        continue;
      }
      column.distance = further;
      column.via = box;
    }
  }

  int16_t nearest() const {
    int16_t best = kUnmatched;
    for (int16_t t = reached_; t != kUnmatched; t = columns_[t].next) {
      if (!columns_[t].scanned &&
          (best == kUnmatched || columns_[t].distance < columns_[best].distance)) {
        best = t;
      }
    }
    return best;
  }

  Span<const Candidates> boxes_;
  Span<AssignmentColumn> columns_;
  int16_t* matches_;
  int16_t reached_ = kUnmatched;
};

}  // namespace

void Candidates::offer(int16_t track, float gain) {
  const auto value = static_cast<int16_t>(quantise(256 * gain, 0, INT16_MAX));
  if (value == 0) return;
  const auto place = count < kMost ? count++ : std::min_element(gains, gains + kMost) - gains;
  if (value <= gains[place]) return;
  tracks[place] = track;
  gains[place] = value;
}

void assign(Span<const Candidates> boxes, Span<AssignmentColumn> columns, int16_t* matches) {
  std::fill_n(matches, boxes.size(), kUnmatched);
  Search search(boxes, columns, matches);
  for (size_t box = 0; box < boxes.size(); ++box) search.add(static_cast<int16_t>(box));
}

}  // namespace ocelli::fusion
