// Regenerates the figures of docs/results/fusion.md.
//
//   build/fusion_bench generated | firmware
//   build/fusion_bench scenes ../shared/data/scenes
#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "host/report/html.h"
#include "host/testing/fleet/firmware_check.h"
#include "host/testing/fleet/scoring.h"

namespace ocelli::fusion {
namespace {

std::string figure(double value) { return fmt::format("{:.3f}", value); }

std::vector<FusedView> replay_by(Method method, const Scene& scene) {
  ReplayOptions options;
  options.method = method;
  return replay(scene.recordings, options);
}

Table heading() {
  return {{"scene", "alone", "WBF", "tracking", "fused", "pairs", "median s", "IDF1", "ids agree",
           "us a frame"}};
}

std::vector<std::string> measure(const std::string& name, const Scene& scene,
                                 const ReplayOptions& options = {}) {
  const std::clock_t start = std::clock();
  const std::vector<FusedView> views = replay(scene.recordings, options);
  const double microseconds = 1e6 * (std::clock() - start) / CLOCKS_PER_SEC;
  std::vector<double> times;  // at which each camera first calibrated each peer
  size_t frames = 0;
  for (const FusedView& view : views) {
    frames += view.frames.size();
    for (size_t peer = 0; peer < views.size(); ++peer) {
      const auto first = std::ranges::find(view.events, peer, &CalibrationEvent::peer);
      if (first != view.events.end()) times.push_back(first->seconds);
    }
  }
  std::ranges::sort(times);
  const bool in_step = std::ranges::all_of(scene.recordings, [&](const Recording& recording) {
    return recording.start_seconds == 0 && recording.frames.size() == views[0].frames.size();
  });
  const IdentityScore identities = in_step ? score_identities(scene, views, 0) : IdentityScore();
  return {name,
          figure(mean_precision(scene)),
          figure(mean_precision(scene, replay_by(Method::kWbf, scene))),
          figure(mean_precision(scene, replay_by(Method::kTrack, scene))),
          figure(mean_precision(scene, views)),
          fmt::format("{}/{}", times.size(), views.size() * (views.size() - 1)),
          times.empty() ? "-" : fmt::format("{:.0f}", times[times.size() / 2]),
          in_step ? figure(identities.f1) : "-",
          in_step ? fmt::format("{:.2f}", identities.agreement) : "-",
          fmt::format("{:.0f}", microseconds / frames)};
}

// Moves the first camera before the second half, and scores it from 30 s later.
std::vector<std::string> measure_move(const std::string& name, Scene scene) {
  const Recording& recording = scene.recordings[0];
  const size_t moved = recording.frames.size() * 45 / 100;
  const size_t first = moved + static_cast<size_t>(30 * recording.frame_rate);
  move_camera(scene, 0, moved);
  std::vector<std::string> row = {name,
                                  figure(average_precision(scene, 0, recording.frames, first))};
  for (const Method method : {Method::kTrack, Method::kAuto}) {
    row.push_back(
        figure(average_precision(scene, 0, replay_by(method, scene)[0].detections(), first)));
  }
  return row;
}

// Each scene's camera `index` twice, the second time shifted, so that no two show the same moment.
Scene mix(std::span<const Scene> scenes, size_t index) {
  Scene mixed;
  for (const Scene& scene : scenes) {
    for (size_t shift = 0; shift < 2; ++shift) {
      const size_t camera = (index + shift) % scene.recordings.size();
      const auto rotate = [&](auto& frames) {
        std::ranges::rotate(frames, frames.begin() + shift * frames.size() * (index + 2) / 7);
      };
      rotate(mixed.recordings.emplace_back(scene.recordings[camera]).frames);
      rotate(mixed.truth.emplace_back(scene.truth[camera]));
    }
  }
  return mixed;
}

void bench_scenes(const std::filesystem::path& folder) {
  Table table = heading(), moves = {{"moved camera", "alone", "tracking", "fused"}};
  std::vector<Scene> scenes;
  for (const char* name : {"pets", "terrace", "wildtrack", "pets-real"}) {
    scenes.push_back(read_scene(folder / name));
    table.push_back(measure(name, scenes.back()));
    moves.push_back(measure_move(name, scenes.back()));
  }
  for (const float loss : {0.3F, 0.75F}) {
    ReplayOptions options;
    options.delay = poor_radio(loss, 0.2F);
    table.push_back(
        measure(fmt::format("pets, {:.0f}% lost, 200 ms late", 100 * loss), scenes[0], options));
  }
  table.push_back(measure("pets, 1 frame/s out of phase", slowed(scenes[0], 7)));
  for (size_t i = 0; i < 4; ++i)
    table.push_back(measure("unrelated", mix(std::span(scenes).first(3), i)));
  fmt::print("{}\n{}", text_table(table), text_table(moves));
}

void bench_generated() {
  const std::pair<const char*, SceneOptions> kinds[] = {
      {"8 people, 3 cameras, 5 frames/s", {}},
      {"30 frames/s, 1920x1080", {.frame_rate = 30, .frame = {1920, 1080}}},
      {"1 frame/s, 324x324", {.seconds = 240, .frame_rate = 1, .frame = {324, 324}}},
      {"50 people", {.side = 30, .people = 50}},
      {"2 people, 2 cameras", {.seconds = 240, .cameras = 2, .people = 2}},
      {"scores 0.05-0.5, 3 false a frame",
       {.false_boxes = 3, .lowest_score = 0.05F, .highest_score = 0.5F}},
      {"twice the jitter", {.jitter = 0.08F}},
      {"partial overlap",
       {.seconds = 200,
        .cameras = 4,
        .side = 40,
        .focal_length = 1.8F,
        .aim_spread = 12,
        .people = 30}},
      {"same view", {.cameras = 2, .same_view = true}},
      {"5 cars and 6 parked",
       {.seconds = 200, .side = 40, .mount_height = 9, .people = 0, .cars = 5, .parked_cars = 6}},
      {"people and cars",
       {.side = 30, .mount_height = 7, .people = 5, .cars = 2, .parked_cars = 6}},
      {"25 m high", {.mount_height = 25, .focal_length = 1.4F}},
      {"2 m high", {.side = 12, .mount_height = 2, .focal_length = 0.7F}},
      {"barrel distortion",
       {.side = 14, .mount_height = 3, .focal_length = 0.7F, .distortion = 0.2F}}};
  Table table = heading();
  uint32_t seed = 1000;  // not those of the tests
  for (auto [name, options] : kinds) {
    options.seed = ++seed;
    table.push_back(measure(name, generate_scene(options)));
  }
  for (const int people : {2, 8, 25}) {
    std::vector<Scene> scenes(8);
    for (Scene& scene : scenes) {
      scene = generate_scene({.seed = ++seed,
                              .seconds = 600,
                              .frame_rate = 2,
                              .cameras = 1,
                              .people = people,
                              .parked_cars = 3});
    }
    table.push_back(
        measure(fmt::format("unrelated, {} people", people), unrelated_cameras(scenes)));
  }
  fmt::print("{}", text_table(table));
}

void bench_firmware() {
  Table table = {
      {"objects", "views", "calibrated", "worst cycles", "mean cycles", "RAM", "matches host"}};
  for (const auto& [people, same_view] : {std::pair{30, false}, {30, true}, {60, true}}) {
    const Scene scene = generate_scene({.seconds = 200,
                                        .frame_rate = 1,
                                        .cameras = 9,
                                        .focal_length = 0.6F,
                                        .same_view = same_view,
                                        .people = people,
                                        .hidden = 0.01F});
    const FirmwareCheck check = check_firmware(scene.recordings, Target::kCortexM4);
    int64_t worst = 0, total = 0;
    for (const Region& frame : check.run.regions) {
      worst = std::max(worst, frame.cost.cycles);
      total += frame.cost.cycles;
    }
    table.push_back({std::to_string(people), same_view ? "same" : "apart",
                     std::to_string(check.calibrated_peers), std::to_string(worst),
                     std::to_string(total / std::ssize(check.run.regions)),
                     std::to_string(check.ram_bytes), check.matches_host ? "yes" : "NO"});
  }
  fmt::print("{}", text_table(table));
}

}  // namespace
}  // namespace ocelli::fusion

int main(int argc, char** argv) {
  const std::string_view what = argc > 1 ? argv[1] : "";
  if (what == "generated") {
    ocelli::fusion::bench_generated();
  } else if (what == "firmware") {
    ocelli::fusion::bench_firmware();
  } else if (what == "scenes" && argc > 2) {
    ocelli::fusion::bench_scenes(argv[2]);
  } else {
    fmt::print(stderr, "Usage: fusion_bench generated | firmware | scenes FOLDER\n");
    return 2;
  }
}
