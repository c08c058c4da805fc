// A picture of the geometry that fusion learned.
#pragma once

#include "host/fleet/count/run.h"

namespace ocelli::counting {

// A row for each camera, and in it a panel for each peer. A panel shows the camera's picture, where
// it saw feet, and the peer's frame as a grid on the ground, with the peer's feet.
Image plot_geometry(const Findings& findings);

}  // namespace ocelli::counting
