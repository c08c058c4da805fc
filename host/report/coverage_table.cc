#include "host/report/coverage_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace ocelli::fusion {
namespace {

int64_t gain(const Coverage& coverage) { return int64_t{coverage.fused} - coverage.alone(); }

}  // namespace

std::string coverage_table(const Coverage& coverage, double seconds, std::string_view camera,
                           std::string_view peers) {
  const uint32_t frames = coverage.frames();
  const auto share = [&](uint32_t count) {
    return fmt::format("{} ({:.1f}%)", count, 100.0 * count / std::max(frames, 1U));
  };
  std::string interval = "-";
  if (frames > 0 && seconds > 0) {
    interval = fmt::format("{:.3f} s ({:.3f} FPS)", seconds / frames, frames / seconds);
  }
  std::string gained = fmt::format("{:+} frames", gain(coverage));
  if (coverage.alone() > 0) {
    gained += fmt::format(" ({:+.1f}%)", 100.0 * gain(coverage) / coverage.alone());
  }
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"Total frames", std::to_string(frames)},
      {"Session duration", fmt::format("{:.1f} s", seconds)},
      {"Average frame interval", interval},
      {"All silent (own = 0, peer = 0)", share(coverage.silent)},
      {fmt::format("{} only (own > 0, peer = 0)", camera), share(coverage.own_only)},
      {fmt::format("{} only, recovery (own = 0, peer > 0)", peers), share(coverage.peer_only)},
      {"Both active (own > 0, peer > 0)", share(coverage.both)},
      {"Any fused output (fused > 0)", share(coverage.fused)},
      {fmt::format("Single-view coverage ({} alone)", camera),
       fmt::format("{} frames", coverage.alone())},
      {"Collaborative coverage (fused)", fmt::format("{} frames", coverage.fused)},
      {"Gain from fusion", gained}};

  size_t width = 0;
  for (const auto& row : rows) width = std::max(width, row.first.size());
  std::string table;
  for (const auto& [name, value] : rows) table += fmt::format("{:{}}  {}\n", name, width, value);
  return table;
}

Json coverage_json(const Coverage& coverage, double seconds) {
  return {{"frames", coverage.frames()},     {"seconds", fixed(seconds, 3)},
          {"silent", coverage.silent},       {"own_only", coverage.own_only},
          {"peer_only", coverage.peer_only}, {"both", coverage.both},
          {"alone", coverage.alone()},       {"fused", coverage.fused},
          {"gain", gain(coverage)}};
}

}  // namespace ocelli::fusion
