// Fuses recorded detections as a live fleet would have: one Fuser a camera, frames in the order of
// their times, and nothing passed between cameras but observations.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/fusion/fuser.h"
#include "core/fusion/wbf.h"

namespace ocelli::fusion {

struct Recording {
  std::string name;
  FrameSize frame;
  double frame_rate = 1;     // for sparse frames at unknown intervals, 1 will do
  double start_seconds = 0;  // the time of the first frame
  std::vector<std::vector<Detection>> frames;

  double seconds(size_t index) const { return start_seconds + index / frame_rate; }
};

enum class Method : uint8_t {
  kAuto,   // learn the geometry, fuse and track
  kTrack,  // track each camera by itself, as a control
  kWbf     // weighted boxes fusion, in raw pixels
};

struct GroundPoints {
  size_t camera = 0, peer = 0;
  PointPair pairs[4];
};

struct ReplayOptions {
  Method method = Method::kAuto;
  WbfOptions wbf;
  // Earlier passes over the same frames, which only calibrate. With any, the result is not causal.
  int calibration_passes = 0;
  std::vector<GroundPoints> ground_points;  // each serves both of its cameras
  // Called with each camera's index and its new Fuser, as to restore its state.
  std::function<void(size_t, Fuser&)> prepare;
  // The seconds that the next observation takes to arrive, or nothing if it is lost. Default: 0.
  std::function<std::optional<double>()> delay;
  std::function<void(const Observation&)> on_observation;  // each, as it is sent
  std::function<void()> on_frame;                          // for progress
};

struct SeenObject : FusedObject {
  std::vector<uint16_t> cameras;  // the indices of those that saw it, in rising order
};

// The moment at which a camera calibrated a peer, or lost it.
struct CalibrationEvent {
  size_t peer = 0;
  double seconds = 0;
  bool calibrated = false;
};

struct FusedView {
  std::vector<std::vector<SeenObject>> frames;  // best first
  std::vector<CalibrationEvent> events;
  std::optional<Fuser> fuser;   // as it ended; a peer's CameraId is its index. None for kWbf
  int64_t detections_sent = 0;  // of sizeof(PackedDetection) bytes each

  std::vector<std::vector<Detection>> detections() const;
};

// One view for each recording.
std::vector<FusedView> replay(std::span<const Recording> recordings,
                              const ReplayOptions& options = {});

}  // namespace ocelli::fusion
