// Starts a program that loads Torch, from one that must not.
#pragma once

#include <string>

#include "host/train/job/job.h"

namespace ocelli::train {

// Starts `program FOLDER`, and returns its process id. The program lies beside this one, and dies
// with it. Throws Error if it is missing.
int start_worker(const std::string& program, const JobFolder& folder);

// Runs it to its end. Throws Error if it fails.
void run_worker(const std::string& program, const JobFolder& folder);

}  // namespace ocelli::train
