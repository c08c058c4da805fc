#include "core/vision/nms.h"

#include <algorithm>
#include <tuple>

namespace ocelli {
namespace {

// By score. Position and label break ties, so that every target sorts alike.
constexpr auto kBetter = [](const Detection& a, const Detection& b) {
  if (a.score != b.score) return a.score > b.score;
  return std::tie(a.box.y1, a.box.x1, a.box.y2, a.box.x2, a.label) <
         std::tie(b.box.y1, b.box.x1, b.box.y2, b.box.x2, b.label);
};

// Greedy NMS on one class, best first. Survivors go to `kept`, which may overlap the input.
Detection* keep_survivors(Span<const Detection> ranked, float max_iou, Detection* kept) {
  Detection* const first = kept;
  for (const Detection& candidate : ranked) {
    const auto beats = [&](const Detection& other) {
      return iou(other.box, candidate.box) > max_iou;
    };
    if (std::none_of(first, kept, beats)) *kept++ = candidate;
  }
  return kept;
}

}  // namespace

bool ranks_before(const Detection& a, const Detection& b) { return kBetter(a, b); }

// A heap sort is small, needs no stack, and stays in bounds even if a box holds a NaN.
void sort_best_first(Span<Detection> detections) {
  std::make_heap(detections.begin(), detections.end(), kBetter);
  std::sort_heap(detections.begin(), detections.end(), kBetter);
}

bool Shortlist::admits(float score) {
  if (size_ < memory_.size()) return true;
  if (!overflowed_) std::make_heap(memory_.begin(), memory_.end(), kBetter);
  overflowed_ = true;
  return size_ > 0 && score >= memory_[0].score;
}

void Shortlist::add(const Detection& detection) {
  if (!admits(detection.score)) return;
  if (!overflowed_) {
    memory_[size_++] = detection;
  } else if (kBetter(detection, memory_[0])) {
    std::pop_heap(memory_.begin(), memory_.end(), kBetter);
    memory_[size_ - 1] = detection;
    std::push_heap(memory_.begin(), memory_.end(), kBetter);
  }
}

Span<Detection> suppress(Span<Detection> detections, float max_iou) {
  Detection* kept_end = detections.begin();
  for (Detection* first = kept_end; first != detections.end();) {
    const int32_t label = first->label;
    Detection* const end = std::partition(first, detections.end(),
                                          [label](const Detection& d) { return d.label == label; });
    const Span<Detection> one_class(first, end - first);
    sort_best_first(one_class);
    kept_end = keep_survivors(one_class, max_iou, kept_end);
    first = end;
  }
  const Span<Detection> kept = detections.first(kept_end - detections.begin());
  sort_best_first(kept);
  return kept;
}

}  // namespace ocelli
