// The report of a run: counts, charts, and each camera's picture, in one HTML file.
#pragma once

#include "host/fleet/count/run.h"

namespace ocelli::counting {

std::string report_html(const Findings& findings, const std::vector<std::string>& problems);

}  // namespace ocelli::counting
