// The part of demo.h that puts the results into words.
#include <fmt/format.h>

#include "host/fleet/demo/demo.h"
#include "host/report/coverage_table.h"

namespace ocelli::demo {

std::string to_text(const Summary& summary) {
  const auto& [first, second] = summary.cameras;
  std::string text =
      fmt::format("In {:.0f} s, {} people crossed the line one way and {} the other.\n\n",
                  summary.seconds, summary.crossings.in, summary.crossings.out);
  for (const CameraSummary& camera : summary.cameras) {
    const double frames = camera.coverage.frames();
    text += fmt::format("{}: {:.2f} people a frame alone, {:.2f} fused. ", camera.name,
                        camera.people_alone / frames, camera.people_fused / frames);
    text +=
        camera.found_peer_at && camera.mapping_error
            ? fmt::format("Found the other after {:.1f} s, to within {:.1f} pixels on average.\n",
                          *camera.found_peer_at, *camera.mapping_error)
            : "Did not find the other.\n";
  }
  return text +
         fmt::format(
             "\nCoverage, from {}'s side\n\n{}\nCount in your own footage with: ocelli count VIDEO "
             "-o counts\n",
             second.name,
             fusion::coverage_table(second.coverage, summary.seconds, second.name, first.name));
}

std::string to_json(const Summary& summary) {
  const auto number = [](const std::optional<double>& x) { return x ? fixed(*x, 3) : Json(); };
  Json cameras;
  for (const CameraSummary& camera : summary.cameras) {
    cameras.push_back({{"name", camera.name},
                       {"in", camera.crossings.in},
                       {"out", camera.crossings.out},
                       {"coverage", fusion::coverage_json(camera.coverage, summary.seconds)},
                       {"people_alone", camera.people_alone},
                       {"people_fused", camera.people_fused},
                       {"found_peer_at", number(camera.found_peer_at)},
                       {"mapping_error", number(camera.mapping_error)}});
  }
  return json_text(
             {{"in", summary.crossings.in}, {"out", summary.crossings.out}, {"cameras", cameras}}) +
         '\n';
}

}  // namespace ocelli::demo
