// What one camera tells the others about one frame. It holds only what that camera's own detector
// found, never what it heard, so nothing can be counted twice.
#pragma once

#include <cstdint>

#include "core/base/span.h"
#include "core/vision/detection.h"

namespace ocelli::fusion {

inline constexpr int kMaxSharedDetections = 60;  // in one observation
inline constexpr int kMaxLabels = 128;           // later classes are tracked, but not shared

using CameraId = uint32_t;

// Milliseconds on this camera's clock, from any origin. It may wrap, so only differences count.
using Millis = uint32_t;
// Negative if `to` is the earlier. Right for times less than 24 days apart.
constexpr float seconds_between(Millis from, Millis to) {
  return static_cast<float>(static_cast<int32_t>(to - from)) * 0.001F;
}

// An object's identity across the fleet, of 20 bits. 0 is none.
using ObjectId = uint32_t;
inline constexpr ObjectId kMaxObjectId = (1U << 20) - 1;

struct FrameSize {
  int32_t width = 0, height = 0;

  constexpr bool valid() const {
    return std::min(width, height) > 0 && std::max(width, height) <= 1 << 16;
  }
};

struct SharedDetection {
  Detection detection;
  ObjectId id = 0;
  bool still = false;    // it has not moved for some seconds
  bool settled = false;  // its identity is old enough to win against a new one
};

// A shared detection as it travels. From the lowest bit of the first byte: x1, y1, x2, y2 in
// 2047ths of the frame (11 bits each), id (20), score in 127ths (7), still (1), label (7), settled
// (1). Any ten bytes are safe to receive.
struct PackedDetection {
  uint8_t bytes[10];
};

PackedDetection pack(const SharedDetection& shared, FrameSize frame);
SharedDetection unpack(const PackedDetection& packed, FrameSize frame);

struct Observation {
  CameraId camera = 0;
  Millis captured = 0;  // on the clock of whoever holds the observation
  FrameSize frame;
  Span<const PackedDetection> detections;  // best first; empty means "I see nothing"
};

}  // namespace ocelli::fusion
