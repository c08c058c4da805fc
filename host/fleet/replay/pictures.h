// Pictures of what fusion found: its objects, and the geometry that it learned.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "host/data/mot.h"
#include "host/fleet/replay/places.h"
#include "host/media/image.h"

namespace ocelli::fusion {

// A video of one camera, over the sequence's pictures if it has them. Its detections are thin and
// white. Objects have the colour of their identity, and are dashed if only peers see them.
void write_fused_video(const std::filesystem::path& file, const MotSequence& sequence,
                       size_t camera, const Recording& recording, const FusedView& view,
                       std::span<const Place> places, const std::function<void()>& on_frame);

// A row for each camera, and in it a panel for each peer. A panel shows where the camera saw feet,
// in grey, and over them the peer's frame as a grid on the ground, with the peer's feet.
Image plot_geometry(std::span<const Recording> recordings, std::span<const FusedView> views);

}  // namespace ocelli::fusion
