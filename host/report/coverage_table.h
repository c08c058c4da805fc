// A camera's coverage: in how many frames it saw something, alone and with its peers' help.
#pragma once

#include <string>
#include <string_view>

#include "core/fusion/coverage.h"
#include "host/base/json.h"

namespace ocelli::fusion {

// `camera` is the one whose frames were tallied, over `seconds`; `peers` names the others.
std::string coverage_table(const Coverage& coverage, double seconds, std::string_view camera,
                           std::string_view peers);

// The same figures as one JSON object.
Json coverage_json(const Coverage& coverage, double seconds);

}  // namespace ocelli::fusion
