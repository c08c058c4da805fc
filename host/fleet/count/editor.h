// A page on which lines and zones are drawn over each camera's picture. It needs no server.
#pragma once

#include "host/fleet/count/setup.h"

namespace ocelli::counting {

inline constexpr char kEditorFile[] = "places.html";

// It starts with the places that `setup` has.
std::string editor_html(const Setup& setup);

}  // namespace ocelli::counting
