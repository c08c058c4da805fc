// Chooses where to cut a program into segments, and their bands, from the cost model alone.
#pragma once

#include <vector>

#include "host/toolchain/compiler/schedule.h"

namespace ocelli::compiler {

struct Partition {
  std::vector<Segment> segments;
  std::vector<int> copies;  // for each, how many of its layers copy their weights; see misses.h
  double cycles;
  int64_t peak_bytes;  // a bound: an allocation may lose some more to gaps
};

// From the fastest partition to the smallest, each the fastest within its bytes.
std::vector<Partition> best_partitions(const Program& program, Scheduler& scheduler,
                                       const CostModel& costs, size_t fast_bytes);

}  // namespace ocelli::compiler
