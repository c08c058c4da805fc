// FOMO. An object's box covers its cells, and its score is that of the best of them.
#include "core/vision/head.h"

namespace ocelli {
namespace {

constexpr ChannelLayout kLayout = {false, 1, true};  // led by the background

// Boxes are in cells here, so their coordinates are whole numbers and compare exactly.
bool touch(const Box& a, const Box& b) {
  return a.x1 <= b.x2 && b.x1 <= a.x2 && a.y1 <= b.y2 && b.y1 <= a.y2;
}

// Joins cells of one class that share an edge or a corner, by a flood fill that uses the list
// itself as its queue.
Span<Detection> cluster(Span<Detection> cells) {
  size_t clusters = 0;
  for (size_t next = 0; next < cells.size();) {
    Detection joined = cells[next];
    for (size_t queued = next + 1; next < queued; ++next) {
      const Detection member = cells[next];
      joined.box = enclosing(joined.box, member.box);
      joined.score = std::max(joined.score, member.score);
      for (size_t i = queued; i < cells.size(); ++i) {
        if (cells[i].label == member.label && touch(cells[i].box, member.box)) {
          std::swap(cells[i], cells[queued++]);
        }
      }
    }
    cells[clusters++] = joined;
  }
  return cells.first(clusters);
}

Span<Detection> decode_fomo(const Head& head, Span<const FeatureMap> outputs, float threshold,
                            Shortlist& shortlist) {
  const FeatureMap& map = outputs[0];
  for (int label = 0; label < head.label_count; ++label) {
    map.scan(kLayout.lead + label, map.channels(), threshold, [&](int index) {
      if (map[index] < threshold) return;
      const int cell = index / map.channels(), row = cell / map.width();
      const auto x = static_cast<float>(cell % map.width()), y = static_cast<float>(row);
      shortlist.add({{x, y, x + 1, y + 1}, std::min(map[index], 1.0F), label});
    });
  }
  Span<Detection> objects = shortlist.detections();
  if (joins_cells(head.kind)) objects = cluster(objects);
  const float across = static_cast<float>(head.input_width) / map.width();
  const float down = static_cast<float>(head.input_height) / map.height();
  for (Detection& object : objects) {
    const Box& cells = object.box;
    object.box = {cells.x1 * across, cells.y1 * down, cells.x2 * across, cells.y2 * down};
  }
  sort_best_first(objects);
  return objects;
}

Status validate_fomo(const Head& head, Span<const FeatureMap> outputs) {
  if (outputs.size() == 1 && outputs[0].channels() == kLayout.group_size(head.label_count))
    return {};
  return OCELLI_ERROR(kInvalidArgument,
                      "FOMO has one output, with a channel for the background and each label");
}

}  // namespace

const HeadTraits kFomoHead = {"fomo",           kLayout,       AnchorUnit::kNone,
                              Finds::kClusters, validate_fomo, decode_fomo};
const HeadTraits kFomoUnclusteredHead = {"fomo-unclustered", kLayout,       AnchorUnit::kNone,
                                         Finds::kCells,      validate_fomo, decode_fomo};

}  // namespace ocelli
