// One frame of the demo's video: a row for each camera, alone on the left and fused on the right.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/fusion/fuser.h"
#include "core/fusion/zones/counting.h"
#include "host/fleet/demo/virtual_camera.h"

namespace ocelli::demo {

// What one camera knows at one moment.
struct Moment {
  Image clear_view;
  std::vector<Detection> alone;
  std::vector<fusion::FusedObject> fused;
  fusion::Peer peer;
  fusion::Shape line;
  fusion::Counts crossings;             // of that line, so far
  std::optional<double> found_peer_at;  // in seconds
};

Image draw_screen(std::span<const VirtualCamera, kCameraCount> cameras,
                  std::span<const Moment, kCameraCount> moments, double seconds);

}  // namespace ocelli::demo
