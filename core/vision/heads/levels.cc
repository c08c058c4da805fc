// The anchor-free and centre heads, which differ only in how a cell gives its box.
#include "core/vision/heads/cell.h"

namespace ocelli {
namespace {

using namespace heads;

constexpr ChannelLayout kLayout = {true, 0, false};

// The map of boxes that goes with outputs[index], or null if that is not a map of classes.
const FeatureMap* boxes_for(Span<const FeatureMap> outputs, size_t index, int label_count) {
  if (outputs[index].channels() != label_count) return nullptr;
  for (const FeatureMap& map : outputs) {
    if (map.channels() == 4 && map.width() == outputs[index].width() &&
        map.height() == outputs[index].height()) {
      return &map == &outputs[index] ? nullptr : &map;
    }
  }
  return nullptr;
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

Span<Detection> decode_levels(const Head& head, Span<const FeatureMap> outputs, float threshold,
                              Shortlist& shortlist) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const FeatureMap* boxes = boxes_for(outputs, i, head.label_count);
    if (boxes != nullptr) decode_level(head, outputs[i], *boxes, threshold, shortlist);
  }
  // The centre head needs NMS too: a large object can have two peaks.
  return suppress(shortlist.detections(), head.nms_iou);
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

const HeadTraits kAnchorFreeHead = {"anchor-free", kLayout,         AnchorUnit::kNone,
                                    Finds::kBoxes, validate_levels, decode_levels};
const HeadTraits kCentreHead = {"centre",      kLayout,         AnchorUnit::kNone,
                                Finds::kBoxes, validate_levels, decode_levels};

}  // namespace ocelli
