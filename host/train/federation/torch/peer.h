// One peer of `ocelli federate`, with the trainer as its Learner.
#pragma once

#include "host/train/job/job.h"

namespace ocelli::federation {

// Takes part in every round, and writes the outcome to the folder.
void run_peer(const train::JobFolder& folder);

}  // namespace ocelli::federation
