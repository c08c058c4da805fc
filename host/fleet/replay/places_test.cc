#include "host/fleet/replay/places.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/testing/fleet/scoring.h"
#include "host/testing/testing.h"

namespace ocelli::fusion {
namespace {

std::string pixels(const Scene& scene, size_t camera, Point metres) {
  const Point p = scene.from_ground[camera](metres);
  return fmt::format("{},{}", p.x, p.y);
}

// What each camera would show if it missed nothing.
std::vector<FusedView> true_views(const Scene& scene) {
  std::vector<FusedView> views(scene.truth.size());
  for (size_t i = 0; i < views.size(); ++i) {
    for (const auto& frame : scene.truth[i]) {
      auto& objects = views[i].frames.emplace_back();
      for (const auto& [detection, id] : frame)
        objects.push_back({{detection, id + 1U, 1, false, true}, {}});
    }
  }
  return views;
}

TEST(Places, ALineDrawnOnEveryCameraCountsEachCrossingOnce) {
  double all_true = 0, all_counted = 0;
  for (uint32_t seed = 11; seed <= 16; ++seed) {
    const Scene scene =
        generate_scene({.seed = seed, .seconds = 300, .people = seed % 2 != 0 ? 5 : 10});
    const auto passages = [&](std::span<const Place> places, std::span<const FusedView> views) {
      const Counts counts = count_places(places, scene.recordings, views).at(0).counts;
      return static_cast<double>(counts.in + counts.out);
    };
    // A box's foot is the object's near edge, so even true boxes give each camera its own count.
    const std::vector<FusedView> ideal = true_views(scene);
    std::vector<Place> places(3);
    double truth = 0;
    for (size_t i = 0; i < 3; ++i) {
      places[i] = parse_place(fmt::format("cam{}:gate:{},{}", i + 1, pixels(scene, i, {-4, 0}),
                                          pixels(scene, i, {4, 0})),
                              true, cameras_of(scene.recordings));
      truth += passages({&places[i], 1}, ideal) / 3;
    }
    const double counted = passages(places, replay(scene.recordings));
    fmt::print("{:.0f} passages, {:.0f} counted\n", truth, counted);
    EXPECT_NEAR(counted / truth, 1, 0.15);
    all_true += truth;
    all_counted += counted;
  }
  EXPECT_NEAR(all_counted / all_true, 1, 0.06);
}

TEST(Places, FourPointsCalibrateBothCamerasAtOnce) {
  const Scene scene = generate_scene({.seconds = 16, .cameras = 2});
  std::string text = "cam1:cam2:";
  for (const Point p : {Point{-4, -4}, {4, -4}, {4, 4}, {-4, 4}})
    text += pixels(scene, 0, p) + "," + pixels(scene, 1, p) + ",";
  text.pop_back();
  ReplayOptions options;
  options.ground_points = {parse_ground_points(text, cameras_of(scene.recordings))};
  const std::vector<FusedView> views = replay(scene.recordings, options);
  EXPECT_GT(mean_precision(scene, views), mean_precision(scene) + 0.15);
}

TEST(Places, NamesWhatIsWrong) {
  const std::vector<CameraInfo> cameras = {{"a", {640, 480}}};
  EXPECT_ERROR(parse_place("a:gate", true, cameras), "CAMERA:NAME:x1,y1,x2,y2");
  EXPECT_ERROR(parse_place("b:gate:1,2,3,4", true, cameras), "no camera 'b'");
  EXPECT_ERROR(parse_place("a:yard:1,2,3,4", false, cameras), "a line has 2 points");
  EXPECT_ERROR(parse_place("a:gate:0.1,0.5,0.9,0.5", true, cameras), "pixels of a, which is 640");
  EXPECT_ERROR(parse_place("a:gate:900,0,900,400", true, cameras), "pixels of a");
  EXPECT_ERROR(parse_ground_points("a:a:9,9,0,0,99,9,1,0,99,99,1,1,9,99,0,1", cameras), "pixels");
  EXPECT_ERROR(parse_ground_points("a:a:1,2,3,4", cameras), "make 16");
}

}  // namespace
}  // namespace ocelli::fusion
