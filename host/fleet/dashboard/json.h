// A fleet in JSON, for the page, MQTT and --json. Each result is one line of valid UTF-8, whatever
// bytes the names hold. docs/reference/fleet.md lists the keys.
#pragma once

#include "host/fleet/dashboard/overview.h"

namespace ocelli::fleet {

std::string to_json(const Camera& camera);
std::string to_json(const FleetState& state);
std::string summary_json(const FleetState& state);

}  // namespace ocelli::fleet
