// `ocelli fuse`: a run over recorded detections.
#pragma once

#include "host/fleet/count/run.h"

namespace ocelli::counting {

// `folders` are MOTChallenge cameras. With `calibrate_first`, an earlier pass learns the geometry.
Summary fuse_recordings(std::span<const std::filesystem::path> folders, const RunOptions& options,
                        bool calibrate_first);

}  // namespace ocelli::counting
