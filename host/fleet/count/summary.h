// What `count` and `fuse` say of a run, for people and for programs.
#pragma once

#include "host/fleet/count/run.h"
#include "host/report/html.h"

namespace ocelli::counting {

Table places_table(const Findings& findings);
Table cameras_table(const Findings& findings);
Table peers_table(const Findings& findings);

std::string summary_text(const Findings& findings);
std::string summary_json(const Findings& findings, const std::vector<std::string>& problems);

// A JSON line for a frame, with who saw each object.
std::string objects_json(const Setup& setup, int64_t number,
                         std::span<const fusion::SeenObject> objects);

}  // namespace ocelli::counting
