#include "host/fleet/replay/replay.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <set>

#include "host/base/error.h"

namespace ocelli::fusion {
namespace {

struct Shot {
  size_t camera, frame;
};

int64_t milliseconds(double seconds) { return std::llround(1000 * seconds); }

// Calls `visit(milliseconds, shots)` for each moment at which frames were taken, in order.
template <typename Visit>
void for_each_moment(std::span<const Recording> recordings, const Visit& visit) {
  std::vector<size_t> next(recordings.size());
  std::vector<Shot> shots;
  do {
    shots.clear();
    int64_t first = INT64_MAX;
    for (size_t camera = 0; camera < recordings.size(); ++camera) {
      if (next[camera] == recordings[camera].frames.size()) continue;
      const int64_t time = milliseconds(recordings[camera].seconds(next[camera]));
      if (time < first) shots.clear();
      first = std::min(first, time);
      if (time == first) shots.push_back({camera, next[camera]});
    }
    for (const Shot& shot : shots) ++next[shot.camera];
    if (!shots.empty()) visit(first, shots);
  } while (!shots.empty());
}

void put_in_order(std::vector<uint16_t>& cameras) {
  std::ranges::sort(cameras);
  cameras.erase(std::unique(cameras.begin(), cameras.end()), cameras.end());
}

// Fuses a frame with the newest one of each other camera.
std::vector<SeenObject> fuse_raw(std::span<const Recording> recordings, const Shot& shot,
                                 const WbfOptions& options) {
  std::vector<WbfBox> boxes;
  for (size_t camera = 0; camera < recordings.size(); ++camera) {
    const Recording& other = recordings[camera];
    const double since = recordings[shot.camera].seconds(shot.frame) - other.start_seconds;
    const double frame = std::floor(since * other.frame_rate + 1e-6);
    if (frame < 0 || frame >= other.frames.size()) continue;
    for (const Detection& detection : other.frames[static_cast<size_t>(frame)]) {
      boxes.push_back({detection, static_cast<int32_t>(camera)});
    }
  }
  std::vector<Detection> fused(boxes.size());
  std::vector<SeenObject> objects(weighted_boxes_fusion(boxes, options, fused));
  for (const WbfBox& box : boxes) {
    if (box.cluster >= 0) objects[box.cluster].cameras.push_back(box.view);
  }
  for (size_t i = 0; i < objects.size(); ++i) {
    objects[i].detection = fused[i];
    put_in_order(objects[i].cameras);
  }
  std::ranges::stable_sort(objects, {}, [](const SeenObject& o) { return -o.detection.score; });
  return objects;
}

class Fleet {
 public:
  Fleet(std::span<const Recording> recordings, const ReplayOptions& options,
        std::vector<FusedView>& views)
      : recordings_(recordings), options_(options), views_(views), calibrated_(views.size()) {
    for (size_t camera = 0; camera < views.size(); ++camera) {
      views[camera].fuser.emplace(camera);
      if (options.prepare) options.prepare(camera, fuser(camera));
    }
    if (options.method != Method::kAuto) return;
    for (GroundPoints points : options.ground_points) {
      give(points);
      std::swap(points.camera, points.peer);
      for (PointPair& pair : points.pairs) std::swap(pair.own, pair.peer);
      give(points);
    }
  }

  void step(int64_t now, std::span<const Shot> shots) {
    for (const auto [camera, frame] : shots) {
      const Recording& recording = recordings_[camera];
      const Observation observation =
          fuser(camera).see(static_cast<Millis>(now), recording.frame, recording.frames[frame]);
      views_[camera].detections_sent += std::ssize(observation.detections);
      if (options_.on_observation) options_.on_observation(observation);
      if (options_.method == Method::kAuto) send(observation, now);
    }
    for (; !in_flight_.empty() && in_flight_.begin()->first <= now;
         in_flight_.erase(in_flight_.begin())) {
      const Packet& packet = in_flight_.begin()->second;
      fuser(packet.to).receive(packet.observation);
    }
    for (const Shot& shot : shots) {
      fuse(shot);
      note_calibration(shot);
      if (options_.on_frame) options_.on_frame();
    }
  }

 private:
  struct Packet {
    size_t to;
    Observation observation;
    std::shared_ptr<const std::vector<PackedDetection>> storage;
  };

  Fuser& fuser(size_t camera) { return *views_[camera].fuser; }  // NOLINT(*-optional-access)

  void give(const GroundPoints& points) {
    const Recording &own = recordings_[points.camera], &peer = recordings_[points.peer];
    const Status status =
        fuser(points.camera).set_ground_points(points.peer, own.frame, peer.frame, points.pairs);
    if (!status.ok())
      throw Error("points for {} and {}: {}", own.name, peer.name, status.message());
  }

  void send(Observation observation, int64_t now) {
    const auto storage = std::make_shared<const std::vector<PackedDetection>>(
        observation.detections.begin(), observation.detections.end());
    observation.detections = *storage;
    for (size_t to = 0; to < views_.size(); ++to) {
      if (to == observation.camera) continue;
      if (const std::optional<double> delay = options_.delay ? options_.delay() : 0.0) {
        in_flight_.insert({now + milliseconds(*delay), {to, observation, storage}});
      }
    }
  }

  void fuse(const Shot& shot) {
    Fuser& own = fuser(shot.camera);
    objects_.resize(kMaxTracks + recordings_[shot.camera].frames[shot.frame].size());
    std::vector<SeenObject>& result = views_[shot.camera].frames[shot.frame];
    result.clear();
    for (const FusedObject& object : std::span(objects_).first(own.fuse(objects_))) {
      std::vector<uint16_t> cameras;
      for (int source = 0; source < kSources; ++source) {
        if ((object.seen_by >> source & 1) == 0) continue;
        cameras.push_back(source == kOwn ? shot.camera : own.peer(source - 1).camera);
      }
      put_in_order(cameras);
      result.push_back({object, std::move(cameras)});
    }
  }

  void note_calibration(const Shot& shot) {
    std::set<size_t> now;
    for (int slot = 0; slot < kMaxPeers; ++slot) {
      const Peer peer = fuser(shot.camera).peer(slot);
      if (peer.state == PeerState::kCalibrated) now.insert(peer.camera);
    }
    std::vector<size_t> changed;
    std::ranges::set_symmetric_difference(now, calibrated_[shot.camera],
                                          std::back_inserter(changed));
    for (const size_t peer : changed) {
      views_[shot.camera].events.push_back(
          {peer, recordings_[shot.camera].seconds(shot.frame), now.contains(peer)});
    }
    calibrated_[shot.camera] = std::move(now);
  }

  std::span<const Recording> recordings_;
  const ReplayOptions& options_;
  std::vector<FusedView>& views_;
  std::vector<std::set<size_t>> calibrated_;
  std::multimap<int64_t, Packet> in_flight_;  // by time of arrival
  std::vector<FusedObject> objects_;
};

}  // namespace

std::vector<std::vector<Detection>> FusedView::detections() const {
  std::vector<std::vector<Detection>> result(frames.size());
  for (size_t i = 0; i < frames.size(); ++i) {
    for (const SeenObject& object : frames[i]) result[i].push_back(object.detection);
  }
  return result;
}

std::vector<FusedView> replay(std::span<const Recording> recordings, const ReplayOptions& options) {
  std::vector<FusedView> views(recordings.size());
  for (size_t i = 0; i < views.size(); ++i) views[i].frames.resize(recordings[i].frames.size());
  if (options.method == Method::kWbf) {
    for (size_t camera = 0; camera < views.size(); ++camera) {
      for (size_t frame = 0; frame < views[camera].frames.size(); ++frame) {
        views[camera].frames[frame] = fuse_raw(recordings, {camera, frame}, options.wbf);
        views[camera].detections_sent += std::ssize(recordings[camera].frames[frame]);
        if (options.on_frame) options.on_frame();
      }
    }
    return views;
  }

  // No track outlives this gap, so a pass hands nothing but geometry to the next.
  constexpr int64_t kGap = 600'000;
  Fleet fleet(recordings, options, views);
  int64_t origin = 0, now = 0;
  for (int pass = 0; pass <= options.calibration_passes; ++pass, origin = now + kGap) {
    for (FusedView& view : views) view.detections_sent = 0;
    for_each_moment(recordings, [&](int64_t time, std::span<const Shot> shots) {
      now = origin + time;
      fleet.step(now, shots);
    });
  }
  return views;
}

}  // namespace ocelli::fusion
