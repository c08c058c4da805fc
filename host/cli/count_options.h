// What `count` and `fuse` share on the command line.
#pragma once

#include "host/cli/command.h"
#include "host/fleet/count/run.h"

namespace ocelli::cli {

void add_run_options(CLI::App& app, counting::RunOptions& options, bool& json);

// Returns the exit status.
int print_summary(const counting::Summary& summary, bool json);

}  // namespace ocelli::cli
