// Prices a segment's cache misses, and chooses the weights that are worth copying into RAM.
//
// Kernels read a layer's weights once for each batch of pixels. That is free while everything that
// is touched between two reads stays in the cache, and is paid in full once it does not. A layer
// with a copy reads the plan once, in its first step, at the price of RAM for the whole segment.
#pragma once

#include <vector>

#include "host/toolchain/compiler/schedule.h"

namespace ocelli::compiler {

class SegmentMisses {
 public:
  SegmentMisses(const Program& program, Segment segment, const SegmentCost& cost,
                const CostModel& costs, int64_t fast_bytes);

  // Copies the weights of one more layer, the one that reads them most often. False if none is left
  // that reads them twice.
  bool copy_another();

  bool is_copied(int layer) const { return layers_[layer - first_].copied; }
  int64_t copied_bytes() const { return copied_bytes_; }

  // Of misses and copying, for each layer of the segment.
  std::vector<double> cycles() const;

 private:
  // What one layer touches in the whole segment.
  struct Traffic {
    LayerAccesses accesses;
    double weight_bytes, table_bytes, scratch_bytes;
    bool copied;
  };

  double miss_rate(double bytes_between_reads) const;

  const CostModel& costs_;
  int first_;
  double ring_bytes_, whole_bytes_, fast_bytes_;
  std::vector<Traffic> layers_;
  int64_t copied_bytes_ = 0;
};

}  // namespace ocelli::compiler
