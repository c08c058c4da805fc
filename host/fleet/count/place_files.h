// Lines and zones in a TOML file: the [[zone]] tables of a node's file, each of which may also name
// its camera.
#pragma once

#include "host/fleet/count/setup.h"

namespace ocelli::counting {

// A table with no `camera` is of the only camera, or of the one that the file's own `name` gives.
// Other parts of a node's file are passed over.
std::vector<fusion::Place> read_places(const std::filesystem::path& file, const Setup& setup);

}  // namespace ocelli::counting
