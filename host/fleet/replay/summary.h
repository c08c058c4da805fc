// What `fuse` says about a replay, for people and for programs.
#pragma once

#include <span>
#include <string>

#include "host/fleet/replay/places.h"

namespace ocelli::fusion {

std::string summary_text(std::span<const Recording> recordings, std::span<const FusedView> views,
                         std::span<const PlaceCount> counts);
std::string summary_json(std::span<const Recording> recordings, std::span<const FusedView> views,
                         std::span<const PlaceCount> counts);

// A JSON line for each frame of one view, with who saw each object.
std::string objects_json(std::span<const Recording> recordings, const FusedView& view);

}  // namespace ocelli::fusion
