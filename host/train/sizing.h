// Fits a network to a board, or to limits of cycles, RAM and flash, by asking the compiler.
#pragma once

#include <vector>

#include "host/toolchain/compiler/compiler.h"
#include "host/train/job/job.h"
#include "host/train/options.h"

namespace ocelli::train {

// An int8 graph with the cycles, RAM and flash that the network will have once it is trained.
Graph stand_in(const Network& network);

// The first of `candidates` that fits, at the largest input size that does. Throws Error if none.
Network choose_network(std::vector<Network> candidates, const TrainOptions& options);

// The options' limits on cycles and flash, in the pruner's terms.
Cost pruning_budget(const Network& network, const TrainOptions& options);

// What must be pruned for the network to fit --max-ram at the --size that the user gave. Throws
// Error if nothing is enough.
std::vector<Ceiling> ceilings_for(const Network& network, const TrainOptions& options);

// A tiled model trains on small crops. This gives it the input that covers the job's frames with
// the fewest pixels, within the limit on RAM. Any other model is returned as it is.
Graph with_best_tile(const Graph& model, const Job& job, TrainOptions options);

// Within the options' limit on RAM, if it can be. Warns if it is not, or does not fit the board.
CompiledModel compile_for_m4(const Graph& model, const TrainOptions& options);

}  // namespace ocelli::train
