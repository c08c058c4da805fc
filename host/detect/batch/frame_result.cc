#include "host/detect/batch/frame_result.h"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

namespace ocelli {
namespace {

std::map<int32_t, int> counts_of(std::span<const Detection> detections) {
  std::map<int32_t, int> counts;
  for (const Detection& detection : detections) ++counts[detection.label];
  return counts;
}

// A file's name need not be UTF-8, but JSON must.
std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// Cycles on a core that has a model of them, and instructions on the others.
const char* unit_of(const FrameCost& cost) {
  return cost.whole.cycles > 0 ? "cycles" : "instructions";
}
int64_t amount_of(const Cost& cost) { return cost.cycles > 0 ? cost.cycles : cost.instructions; }

}  // namespace

std::string counts_text(std::span<const Detection> detections,
                        std::span<const std::string> labels) {
  std::vector<std::string> parts;
  for (const auto& [label, count] : counts_of(detections)) {
    parts.push_back(fmt::format("{} {}", count, labels[label]));
  }
  return parts.empty() ? "nothing" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string text_line(const FrameResult& result, std::span<const std::string> labels) {
  std::string line = result.source;
  if (result.from_video) line += fmt::format(" frame {}", result.frame);
  line += ": " + counts_text(result.detections, labels);
  if (const auto& cost = result.cost) {
    line += fmt::format(" ({:.2f} M {}; {} x {:.2f} M in the network; {} bytes of RAM)",
                        amount_of(cost->whole) / 1e6, unit_of(*cost), result.tiles.count(),
                        amount_of(cost->network) / 1e6, cost->ram_bytes);
  }
  return line;
}

std::string json_line(const FrameResult& result, std::span<const std::string> labels) {
  std::map<int32_t, std::string> names;
  std::vector<std::string> counts, detections;
  for (const auto& [label, count] : counts_of(result.detections)) {
    names[label] = json_string(labels[label]);
    counts.push_back(fmt::format("{}: {}", names[label], count));
  }
  for (const auto& [box, score, label] : result.detections) {
    detections.push_back(
        fmt::format(R"({{"label": {}, "score": {:.4f}, "box": [{:.2f}, {:.2f}, {:.2f}, {:.2f}]}})",
                    names[label], score, box.x1, box.y1, box.x2, box.y2));
  }
  std::string extra;
  if (const float size = result.tiles.object_size(); size > 0) {
    extra += fmt::format(R"(, "tiles": {}, "object_size": {:.2f})", result.tiles.count(), size);
  }
  if (const auto& cost = result.cost) {
    extra += fmt::format(R"(, "{0}": {1}, "network_{0}": {2}, "ram_bytes": {3})", unit_of(*cost),
                         amount_of(cost->whole), amount_of(cost->network), cost->ram_bytes);
  }
  return fmt::format(
      R"({{"source": {}, "frame": {}, "width": {}, "height": {}{}, "counts": {{{}}}, "detections": [{}]}})",
      json_string(result.source), result.frame, result.width, result.height, extra,
      fmt::join(counts, ", "), fmt::join(detections, ", "));
}

}  // namespace ocelli
