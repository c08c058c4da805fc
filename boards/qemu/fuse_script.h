// One camera's inputs as bytes, and the loop that plays them. The firmware and the host both run
// this loop, so their outputs can be compared.
#pragma once

#include <cstring>

#include "core/fusion/fuser.h"

namespace ocelli::qemu {

// Followed by `count` Detections if the camera is 0, or else PackedDetections, padded to 4 bytes.
// A frame's peers come before its own detections.
struct ScriptEntry {
  fusion::CameraId camera;
  fusion::Millis captured;
  fusion::FrameSize frame;
  uint32_t count;

  size_t payload_bytes() const {
    return (count * (camera == 0 ? sizeof(Detection) : sizeof(fusion::PackedDetection)) + 3) / 4 *
           4;
  }
};

struct ScriptPlayer {
  fusion::Fuser fuser{0};
  fusion::FusedObject objects[fusion::kMaxTracks];

  // `machine` has begin() and end(), called around each frame's work, and write(data, bytes).
  template <typename Machine>
  void play(Span<const uint8_t> script, Machine& machine) {
    bool in_frame = false;
    for (const uint8_t* next = script.begin(); next < script.end();) {
      ScriptEntry entry;
      std::memcpy(&entry, next, sizeof entry);
      const void* const payload = next + sizeof entry;
      next += sizeof entry + entry.payload_bytes();
      if (!in_frame) machine.begin();
      in_frame = entry.camera != 0;
      if (in_frame) {
        fuser.receive({entry.camera,
                       entry.captured,
                       entry.frame,
                       {static_cast<const fusion::PackedDetection*>(payload), entry.count}});
        continue;
      }
      const fusion::Observation sent = fuser.see(
          entry.captured, entry.frame, {static_cast<const Detection*>(payload), entry.count});
      const size_t count = fuser.fuse(objects);
      machine.end();
      machine.write(sent.detections.data(), sent.detections.size() * sizeof sent.detections[0]);
      machine.write(objects, count * sizeof objects[0]);
    }
  }
};

}  // namespace ocelli::qemu
