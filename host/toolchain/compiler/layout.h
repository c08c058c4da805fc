// A schedule together with the addresses of its buffers.
#pragma once

#include <vector>

#include "host/toolchain/compiler/allocate.h"
#include "host/toolchain/compiler/partition.h"

namespace ocelli::compiler {

struct Layout {
  Schedule schedule;
  std::vector<nn::Buffer> storages;  // constants and unused storages have none
  std::vector<nn::Buffer> scratch;   // by layer
  std::vector<nn::Buffer> weights;   // by layer, for those that copy them into RAM
  std::vector<double> miss_cycles;   // by layer
  size_t arena_bytes = 0, fast_bytes = 0;
};

// A whole tensor lives row by row. A ring is one block for as long as any row is alive.
Block storage_block(const Storage& storage, const Schedule& schedule, int index);

Layout lay_out(const Program& program, Scheduler& scheduler, const Partition& partition,
               const CostModel& costs, size_t fast_bytes);

}  // namespace ocelli::compiler
