#include "host/cli/count_options.h"

#include <fmt/core.h>

#include "host/base/text.h"

namespace ocelli::cli {

void add_run_options(CLI::App& app, counting::RunOptions& options, bool& json) {
  const auto repeatable = [&](const char* name, std::vector<std::string>& texts, const char* form,
                              const char* help) {
    return app.add_option(name, texts, help)->type_name(form)->allow_extra_args(false);
  };
  app.add_option("-o,--output", options.output, "The folder for tracks, counts and the report")
      ->type_name("DIR")
      ->required();
  repeatable("--line", options.lines, "CAMERA:NAME:x,y,x,y",
             "Count objects that cross a line; \"in\" is down over one drawn left to right");
  repeatable("--zone", options.zones, "CAMERA:NAME:x,y,...", "Count objects in a polygon");
  repeatable("--places", options.place_files, "FILE",
             "Lines and zones saved by places.html, or in a node's file");
  app.add_option("--interval", options.interval, "The seconds in a row of counts.csv")
      ->check(CLI::Range(0.1, 1e8))
      ->capture_default_str();
  app.add_option("--clock", options.clock, "When the footage begins, as 2027-01-04T08:00")
      ->type_name("TIME");
  app.add_flag("--draw", options.draw,
               "Write CAMERA.mp4, with identities, lines and running counts");
  app.add_flag("--objects", options.objects, "Write CAMERA.jsonl, with who saw each object");
  app.add_flag("--json", json, "Print JSON");

  const std::string group = "Several cameras";
  repeatable("--start", options.starts, "CAMERA:SECONDS", "This camera began that much later")
      ->group(group);
  app.add_option("--method", options.method,
                 "auto learns the geometry; track uses no peers; wbf averages boxes in raw pixels")
      ->check(CLI::IsMember({"auto", "track", "wbf"}))
      ->group(group);
  repeatable("--points", options.points, "CAMERA:PEER:x,y,x,y,...",
             "Four points on the ground, each in the camera and then in the peer")
      ->group(group);
  app.add_option("--state", options.state, "Start from the calibration saved here, and save it")
      ->type_name("DIR")
      ->group(group);
  app.add_flag("--plot", options.plot, "Write geometry.png, of what was learned")->group(group);
}

int print_summary(const counting::Summary& summary, bool json) {
  fmt::print("{}", json ? summary.json : summary.text);
  flush_standard_output();
  for (const std::string& note : summary.notes) fmt::print(stderr, "Note: {}\n", printable(note));
  for (const std::string& problem : summary.problems)
    fmt::print(stderr, "ocelli: the counts are incomplete. {}\n", printable(problem));
  return summary.problems.empty() ? 0 : 1;
}

}  // namespace ocelli::cli
