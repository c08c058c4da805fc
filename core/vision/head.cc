#include "core/vision/head.h"

#include <algorithm>

#include "core/vision/activation.h"
#include "core/vision/fomo.h"

namespace ocelli {
namespace {

// A logit just below that of `probability`, so that rounding never hides a candidate.
float logit_below(float probability) {
  if (probability < 1e-30F) return -1e30F;
  const float p = std::min(probability, 0.9999F);
  return logarithm(p / (1 - p)) - 0.01F;
}

bool same_grid(const FeatureMap& a, const FeatureMap& b) {
  return a.width() == b.width() && a.height() == b.height();
}

// The map of boxes that goes with outputs[index], or null if that is not a map of classes.
const FeatureMap* boxes_for(Span<const FeatureMap> outputs, size_t index, int label_count) {
  if (outputs[index].channels() != label_count) return nullptr;
  for (const FeatureMap& map : outputs) {
    if (map.channels() == 4 && same_grid(map, outputs[index])) {
      return &map == &outputs[index] ? nullptr : &map;
    }
  }
  return nullptr;
}

// One cell of a map, for turning distances in cells into a box in input pixels.
struct Cell {
  int x, y;
  float width, height;

  Cell(const Head& head, const FeatureMap& map, int index)
      : x(index % map.width()),
        y(index / map.width()),
        width(static_cast<float>(head.input_width) / map.width()),
        height(static_cast<float>(head.input_height) / map.height()) {}

  // The edges are measured from the cell's centre.
  Box box(float left, float top, float right, float bottom) const {
    return {(x + 0.5F + left) * width, (y + 0.5F + top) * height, (x + 0.5F + right) * width,
            (y + 0.5F + bottom) * height};
  }
  Box box_around(float dx, float dy, float across, float down) const {
    return box(dx - across / 2, dy - down / 2, dx + across / 2, dy + down / 2);
  }
};

// Bounded, so that no area overflows.
float size_from_logarithm(float value) { return exponential(std::min(value, 10.0F)); }

void decode_yolo(const Head& head, const FeatureMap& map, Span<const Anchor> anchors,
                 float threshold, Shortlist& found) {
  const int fields = 5 + head.label_count, anchor_count = anchors.size();
  const bool v2 = head.kind == HeadKind::kYoloV2;
  map.scan(4, fields, logit_below(threshold), [&](int objectness) {
    const int first = objectness - 4, classes = objectness + 1;
    float share = sigmoid(map[objectness]), peak = map[classes];
    if (v2) {
      for (int c = 1; c < head.label_count; ++c) peak = std::max(peak, map[classes + c]);
      float total = 0;
      for (int c = 0; c < head.label_count; ++c) total += exponential(map[classes + c] - peak);
      share /= total;
    }
    for (int label = 0; label < head.label_count; ++label) {
      const float logit = map[classes + label];
      const float score = share * (v2 ? exponential(logit - peak) : sigmoid(logit));
      if (!(score >= threshold) || !found.admits(score)) continue;
      const Cell cell(head, map, first / map.channels());
      const Anchor& anchor = anchors[first / fields % anchor_count];
      const Box box = cell.box_around(
          sigmoid(map[first]) - 0.5F, sigmoid(map[first + 1]) - 0.5F,
          size_from_logarithm(map[first + 2]) * anchor.width / (v2 ? 1 : cell.width),
          size_from_logarithm(map[first + 3]) * anchor.height / (v2 ? 1 : cell.height));
      found.add({box, score, label});
    }
  });
}

// Of equal neighbours, which 8-bit maps often have, only the first is a peak.
bool is_peak(const FeatureMap& map, const Cell& cell, int index) {
  const float value = map[index];
  for (int y = std::max(cell.y - 1, 0); y <= std::min(cell.y + 1, map.height() - 1); ++y) {
    for (int x = std::max(cell.x - 1, 0); x <= std::min(cell.x + 1, map.width() - 1); ++x) {
      const int other = index + ((y - cell.y) * map.width() + x - cell.x) * map.channels();
      if (other < index ? map[other] >= value : map[other] > value) return false;
    }
  }
  return true;
}

// The anchor-free and centre heads, which differ only in how a cell gives its box.
void decode_level(const Head& head, const FeatureMap& classes, const FeatureMap& boxes,
                  float threshold, Shortlist& found) {
  Box box;  // a cell's classes share it
  int box_place = -1;
  classes.scan(0, 1, logit_below(threshold), [&](int index) {
    const int place = index / head.label_count;
    const Cell cell(head, classes, place);
    const bool centre = head.kind == HeadKind::kCentre;
    if (centre && !is_peak(classes, cell, index)) return;
    const float score = sigmoid(classes[index]);
    if (score < threshold || !found.admits(score)) return;
    if (place != box_place) {
      const float a = boxes[4 * place], b = boxes[4 * place + 1], c = boxes[4 * place + 2],
                  d = boxes[4 * place + 3];
      box = centre ? cell.box_around(a, b, size_from_logarithm(c), size_from_logarithm(d))
                   : cell.box(-softplus(a), -softplus(b), softplus(c), softplus(d));
      box_place = place;
    }
    found.add({box, score, index % head.label_count});
  });
}

Status validate_yolo(const Head& head, Span<const FeatureMap> outputs) {
  if (head.anchors.empty() || head.anchors.size() % outputs.size() != 0) {
    return OCELLI_ERROR(kInvalidArgument, "a YOLO head needs anchors, as many for each output");
  }
  for (const Anchor& anchor : head.anchors) {
    if (!within(anchor.width, 1e-6F, 1e6F) || !within(anchor.height, 1e-6F, 1e6F)) {
      return OCELLI_ERROR(kInvalidArgument, "an anchor's width and height must be positive");
    }
  }
  const int64_t per_output = head.anchors.size() / outputs.size();
  for (const FeatureMap& map : outputs) {
    if (map.channels() != per_output * (5 + head.label_count)) {
      return OCELLI_ERROR(kInvalidArgument,
                          "a YOLO output must have anchors x (5 + labels) channels");
    }
  }
  return {};
}

Status validate_levels(const Head& head, Span<const FeatureMap> outputs) {
  size_t levels = 0;
  for (size_t i = 0; i < outputs.size(); ++i) {
    levels += boxes_for(outputs, i, head.label_count) != nullptr;
  }
  if (2 * levels == outputs.size()) return {};
  return OCELLI_ERROR(
      kInvalidArgument,
      "this head's outputs must come in pairs of one size: 4 channels, and one for each label");
}

}  // namespace

Status validate(const Head& head, Span<const FeatureMap> outputs) {
  if (head.label_count < 1)
    return OCELLI_ERROR(kInvalidArgument, "a detector needs at least one label");
  if (!within(head.nms_iou, 0, 1)) {
    return OCELLI_ERROR(kInvalidArgument, "the NMS IoU must be from 0 to 1");
  }
  if (outputs.empty() || outputs.size() > Head::kMaxOutputs) {
    return OCELLI_ERROR(kInvalidArgument, "a detector must have from 1 to 12 outputs");
  }
  for (const FeatureMap& map : outputs) {
    if (!map.is_readable())
      return OCELLI_ERROR(kInvalidArgument, "outputs must be int8, uint8 or float32");
  }
  switch (head.kind) {
    case HeadKind::kYoloV2:
    case HeadKind::kYoloV3:
      return validate_yolo(head, outputs);
    case HeadKind::kAnchorFree:
    case HeadKind::kCentre:
      return validate_levels(head, outputs);
    case HeadKind::kFomo:
    case HeadKind::kFomoUnclustered:
      if (outputs.size() == 1 && outputs[0].channels() == head.label_count + 1) return {};
      return OCELLI_ERROR(kInvalidArgument,
                          "FOMO has one output, with a channel for the background and each label");
  }
  return OCELLI_ERROR(kInvalidArgument, "the head is unknown");
}

Span<Detection> decode(const Head& head, Span<const FeatureMap> outputs, float threshold,
                       Shortlist& shortlist) {
  if (!measures_size(head.kind)) return decode_fomo(head, outputs[0], threshold, shortlist);
  for (size_t i = 0; i < outputs.size(); ++i) {
    const FeatureMap& map = outputs[i];
    if (head.kind == HeadKind::kYoloV2 || head.kind == HeadKind::kYoloV3) {
      const size_t each = head.anchors.size() / outputs.size();
      const size_t finer =
          std::count_if(outputs.begin(), outputs.end(),
                        [&](const FeatureMap& other) { return other.width() > map.width(); });
      decode_yolo(head, map, head.anchors.subspan(finer * each, each), threshold, shortlist);
    } else if (const FeatureMap* boxes = boxes_for(outputs, i, head.label_count)) {
      decode_level(head, map, *boxes, threshold, shortlist);
    }
  }
  // Peaks need it too: a large object can have two.
  return suppress(shortlist.detections(), head.nms_iou);
}

}  // namespace ocelli
