// The part of demo.h that puts the results into words.
#include <fmt/format.h>

#include "host/fleet/demo/demo.h"
#include "host/report/coverage_table.h"

namespace ocelli::demo {

std::string to_text(const Report& report) {
  // The paper's Table 12 is from its second board's side.
  const auto& [first, second] = report.cameras;
  std::string text =
      fmt::format("Coverage, from {}'s side\n\n{}\n", second.name,
                  fusion::coverage_table(second.coverage, report.seconds, second.name, first.name));
  for (const CameraReport& camera : report.cameras) {
    const double frames = camera.coverage.frames();
    text += fmt::format("{}: {:.2f} people a frame alone, {:.2f} fused. ", camera.name,
                        camera.people_alone / frames, camera.people_fused / frames);
    text +=
        camera.found_peer_at && camera.mapping_error
            ? fmt::format("Found the other after {:.1f} s, to within {:.1f} pixels on average.\n",
                          *camera.found_peer_at, *camera.mapping_error)
            : "Did not find the other.\n";
  }
  return text;
}

std::string to_json(const Report& report) {
  const auto number = [](const std::optional<double>& value) {
    return value ? fmt::format("{:.3f}", *value) : "null";
  };
  std::vector<std::string> cameras;
  cameras.reserve(report.cameras.size());
  for (const CameraReport& camera : report.cameras) {
    cameras.push_back(fmt::format(
        R"({{"name": "{}", "coverage": {}, "people_alone": {}, "people_fused": {}, )"
        R"("found_peer_at": {}, "mapping_error": {}}})",
        camera.name, fusion::coverage_json(camera.coverage, report.seconds), camera.people_alone,
        camera.people_fused, number(camera.found_peer_at), number(camera.mapping_error)));
  }
  return fmt::format("{{\"cameras\": [{}]}}\n", fmt::join(cameras, ", "));
}

}  // namespace ocelli::demo
