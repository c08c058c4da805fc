#include <fmt/core.h>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/base/progress.h"
#include "host/base/text.h"
#include "host/cli/command.h"
#include "host/fleet/replay/mot_files.h"
#include "host/fleet/replay/pictures.h"
#include "host/fleet/replay/summary.h"

namespace ocelli::cli {
namespace {

namespace fs = std::filesystem;
using namespace fusion;

struct Options {
  std::vector<std::string> cameras, points, zones, lines;
  std::string output, method = "auto", state;
  ReplayOptions replay;
  bool objects = false, draw = false, plot = false, json = false;
};

int64_t count_frames(std::span<const Recording> recordings) {
  int64_t frames = 0;
  for (const Recording& recording : recordings) frames += std::ssize(recording.frames);
  return frames;
}

std::vector<FusedView> fuse(const Options& options, std::span<const Recording> recordings) {
  ReplayOptions chosen = options.replay;
  if (options.method != "auto") {
    chosen.method = options.method == "wbf" ? Method::kWbf : Method::kTrack;
    if (!options.state.empty() || !options.points.empty() || options.plot ||
        chosen.calibration_passes > 0) {
      throw Error(
          "--method {} has no geometry, so --state, --points, --calibrate-first and --plot do not "
          "apply",
          options.method);
    }
  }
  if (chosen.method == Method::kWbf && options.zones.size() + options.lines.size() > 0) {
    throw Error("--method wbf does not track, so it cannot count zones and lines");
  }
  for (const std::string& text : options.points) {
    chosen.ground_points.push_back(parse_ground_points(text, cameras_of(recordings)));
  }
  if (!options.state.empty()) {
    chosen.prepare = [&](size_t camera, Fuser& fuser) {
      restore_calibration(options.state, recordings, camera, fuser);
    };
  }
  Progress progress("Fusing", count_frames(recordings) * (1 + chosen.calibration_passes));
  chosen.on_frame = [&] { progress.advance(); };
  return replay(recordings, chosen);
}

int execute(const Options& options) {
  const MotCameras cameras =
      read_recordings(std::vector<fs::path>(options.cameras.begin(), options.cameras.end()));
  const std::vector<Recording>& recordings = cameras.recordings;
  for (const std::string& note : cameras.notes) fmt::print(stderr, "Note: {}\n", printable(note));
  std::vector<Place> places;
  places.reserve(options.zones.size() + options.lines.size());
  for (const std::string& text : options.zones)
    places.push_back(parse_place(text, false, cameras_of(recordings)));
  for (const std::string& text : options.lines)
    places.push_back(parse_place(text, true, cameras_of(recordings)));

  const std::vector<FusedView> views = fuse(options, recordings);
  const std::vector<PlaceCount> counts = count_places(places, recordings, views);

  const auto file = [&](size_t camera, const char* extension) {
    return fs::path(options.output) / (recordings[camera].name + extension);
  };
  for (size_t i = 0; i < views.size(); ++i) {
    write_file(file(i, ".txt"), to_mot_rows(views[i], cameras.has_classes));
    if (options.objects) write_file(file(i, ".jsonl"), objects_json(recordings, views[i]));
  }
  if (!options.state.empty()) save_calibration(options.state, recordings, views);
  if (options.plot)
    write_image(fs::path(options.output) / "geometry.png", plot_geometry(recordings, views));
  if (options.draw) {
    Progress progress("Drawing", count_frames(recordings));
    for (size_t i = 0; i < views.size(); ++i) {
      write_fused_video(file(i, ".mp4"), cameras.sequences[i], i, recordings[i], views[i], places,
                        [&] { progress.advance(); });
    }
  }
  fmt::print("{}", (options.json ? summary_json : summary_text)(recordings, views, counts));
  return 0;
}

Command::Action define(CLI::App& app) {
  auto options = std::make_shared<Options>();
  app.add_option("CAMERA", options->cameras,
                 "MOTChallenge folders, with seqinfo.ini and det/det.txt")
      ->required()
      ->expected(1, 1000);
  app.add_option("-o,--output", options->output, "The folder for CAMERA.txt, and any pictures")
      ->type_name("DIR")
      ->required();
  app.add_option("--method", options->method,
                 "auto learns the geometry; track uses no peers; wbf averages boxes in raw pixels")
      ->check(CLI::IsMember({"auto", "track", "wbf"}));
  const auto repeatable = [&](const char* name, std::vector<std::string>& texts, const char* form,
                              const char* help) {
    app.add_option(name, texts, help)->type_name(form)->allow_extra_args(false);
  };
  repeatable("--points", options->points, "CAMERA:PEER:x,y,x,y,...",
             "Four points on the ground, each in the camera and then in the peer");
  repeatable("--zone", options->zones, "CAMERA:NAME:x,y,...", "Count objects in a polygon");
  repeatable("--line", options->lines, "CAMERA:NAME:x,y,x,y", "Count objects that cross a line");
  app.add_option("--state", options->state, "Start from the calibration saved here, and save it")
      ->type_name("DIR");
  app.add_flag("--calibrate-first", options->replay.calibration_passes,
               "Learn the geometry in an earlier pass, for short footage; not causal");
  app.add_option("--wbf-iou", options->replay.wbf.iou, "The overlap at which wbf joins boxes")
      ->check(CLI::Range(0.0, 1.0))
      ->capture_default_str();
  app.add_option("--wbf-score", options->replay.wbf.min_score, "The lowest score that wbf takes")
      ->check(CLI::Range(0.0, 1.0))
      ->capture_default_str();
  app.add_flag("--objects", options->objects, "Write CAMERA.jsonl, with who saw each object");
  app.add_flag("--draw", options->draw, "Write CAMERA.mp4");
  app.add_flag("--plot", options->plot, "Write geometry.png, of what was learned");
  app.add_flag("--json", options->json, "Print JSON");
  return [options] { return execute(*options); };
}

const Command command("fuse", "Fuse recorded detections from several cameras",
                      "ocelli fuse scene/cam1 scene/cam2 scene/cam3 -o fused --plot", define);

}  // namespace
}  // namespace ocelli::cli
