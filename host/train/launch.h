// Starts `ocelli-train`, the one program that loads Torch. It lies beside this one.
#pragma once

#include "host/base/process.h"

namespace ocelli::train {

// The command line for ChildProcess. Throws Error if the worker is missing.
std::vector<std::string> worker_command(std::vector<std::string> arguments);

}  // namespace ocelli::train
