// Keeping the best detections in fixed memory, and non-maximum suppression.
#pragma once

#include <cstddef>

#include "core/base/span.h"
#include "core/vision/detection.h"

namespace ocelli {

// The order of the next function: by score, with ties broken alike on every target.
bool ranks_before(const Detection& a, const Detection& b);
void sort_best_first(Span<Detection> detections);

// Collects detections in the caller's memory. Once that is full, a new one replaces the worst.
class Shortlist {
 public:
  explicit Shortlist(Span<Detection> memory) : memory_(memory) {}

  // Whether a detection with this score could get in. Asking first saves working out its box.
  bool admits(float score);
  void add(const Detection& detection);

  // In no particular order.
  Span<Detection> detections() const { return memory_.first(size_); }
  bool overflowed() const { return overflowed_; }

 private:
  Span<Detection> memory_;
  size_t size_ = 0;
  bool overflowed_ = false;  // from then on, the memory is a heap with the worst on top
};

// Greedy NMS within each class, in place. Returns the survivors, best first.
Span<Detection> suppress(Span<Detection> detections, float max_iou);

}  // namespace ocelli
