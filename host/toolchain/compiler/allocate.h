// Gives buffers their addresses.
//
// A tensor is born and dies a row at a time, so two may share memory even while both are in use: an
// output grows into the rows that its input has given up.
#pragma once

#include <vector>

#include "host/toolchain/compiler/schedule.h"

namespace ocelli::compiler {

struct Block {
  int64_t row_bytes;
  std::vector<Life> rows;  // in order of birth, and of death
  double accesses;         // to each byte

  int64_t bytes() const { return row_bytes * std::ssize(rows); }
};

struct Allocation {
  std::vector<nn::Buffer> buffers;  // one for each block
  size_t arena_bytes = 0, fast_bytes = 0;
};

// The busiest blocks go in the fast region, as far as it has room. The search for a tighter arena
// stops at `good_enough` bytes.
Allocation allocate(const std::vector<Block>& blocks, int alignment, size_t fast_bytes,
                    int64_t good_enough);

}  // namespace ocelli::compiler
