#include "host/testing/fleet/scoring.h"

#include <algorithm>
#include <map>

#include "host/data/mot.h"
#include "host/eval/metrics.h"
#include "host/fleet/replay/mot_files.h"

namespace ocelli::fusion {
namespace {

// As in the CLEAR MOT metrics, the last frame's match stands while it still overlaps.
ObjectId identity_of(const Box& truth, std::span<const SeenObject> objects, ObjectId last) {
  ObjectId id = 0;
  float best = 0.5F;
  for (const SeenObject& object : objects) {
    const float overlap = object.confirmed ? iou(object.detection.box, truth) : 0;
    if (object.id == last && overlap > 0.5F) return last;
    if (overlap > best) {
      best = overlap;
      id = object.id;
    }
  }
  return id;
}

}  // namespace

Scene read_scene(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> cameras(std::filesystem::directory_iterator(folder), {});
  std::ranges::sort(cameras);
  Scene scene;
  scene.recordings = read_recordings(cameras).recordings;
  for (size_t i = 0; i < cameras.size(); ++i) {
    auto& truth = scene.truth.emplace_back(scene.recordings[i].frames.size());
    for (const MotRow& row : read_mot_rows(cameras[i] / "gt" / "gt.txt")) {
      truth.at(row.frame - 1).push_back({{row.box, 1, 0}, row.id});
    }
  }
  return scene;
}

double average_precision(const Scene& scene, size_t camera,
                         std::span<const std::vector<Detection>> found, size_t first) {
  Dataset truth{.labels = {"person", "car"}, .samples = {}};
  for (const auto& frame : std::span(scene.truth[camera]).subspan(first)) {
    Sample& sample = truth.samples.emplace_back();
    for (const auto& [object, id] : frame) sample.objects.push_back({object.box, object.label});
  }
  return score(truth, found.subspan(first)).ap;
}

double mean_precision(const Scene& scene, std::span<const FusedView> views) {
  double sum = 0;
  for (size_t camera = 0; camera < scene.truth.size(); ++camera) {
    const auto found = views.empty() ? scene.recordings[camera].frames : views[camera].detections();
    sum += average_precision(scene, camera, found, found.size() / 2);
  }
  return sum / scene.truth.size();
}

IdentityScore score_identities(const Scene& scene, std::span<const FusedView> views) {
  double seconds = 0, switches = 0, pairs = 0, agreed = 0;
  std::vector<std::map<int, ObjectId>> last(views.size());
  for (size_t frame = views[0].frames.size() / 2; frame < views[0].frames.size(); ++frame) {
    std::map<int, std::vector<ObjectId>> names;
    for (size_t camera = 0; camera < views.size(); ++camera) {
      for (const auto& [object, true_id] : scene.truth[camera].at(frame)) {
        ObjectId& previous = last[camera][true_id];
        const ObjectId id = identity_of(object.box, views[camera].frames[frame], previous);
        if (id == 0) continue;
        seconds += 1 / scene.recordings[camera].frame_rate;
        switches += previous != 0 && previous != id;
        previous = id;
        pairs += names[true_id].size();
        agreed += std::ranges::count(names[true_id], id);
        names[true_id].push_back(id);
      }
    }
  }
  return {seconds / std::max(switches, 1.0), agreed / std::max(pairs, 1.0)};
}

}  // namespace ocelli::fusion
