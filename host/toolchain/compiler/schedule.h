// Works out the steps of a run of layers that pass rows, and what the run costs.
//
// The last layers pull rows through the others, so each row is made once and as late as possible.
#pragma once

#include <vector>

#include "host/toolchain/compiler/program.h"

namespace ocelli::compiler {

// Layers [first, end), each making up to `band` rows in a step.
struct Segment {
  int first, end, band;
};

// What one layer of a segment reads and writes, over all its steps.
struct LayerAccesses {
  int steps = 0, passes = 0;  // through its weights
  double ring_bytes = 0;      // of storages that never leave the segment
  double whole_bytes = 0;     // of the others
};

struct SegmentCost {
  double cycles = 0;
  int64_t ring_bytes = 0;  // of the storages that never leave the segment, and scratch
  int64_t hot_bytes = 0;   // the part of that which kernels read over and over
  int64_t peak_bytes = 0;  // with whatever else is alive, if nothing were lost to gaps
  std::vector<LayerAccesses> accesses{};  // by layer, from the segment's first
};

// The steps in which one row of a storage is first written and last read.
struct Life {
  int birth, death;
};

// Every step of an inference, and what they mean for each storage.
struct Schedule {
  std::vector<nn::Step> steps;
  std::vector<int> ring_rows;
  std::vector<std::vector<Life>> lives;
};

class Scheduler {
 public:
  explicit Scheduler(const Program& program);

  // The bytes that are alive between layer - 1 and layer, when no segment spans them.
  int64_t bytes_before(int layer) const { return bytes_before_[layer]; }

  SegmentCost price(Segment segment);

  // `segments` cover the program, in order.
  Schedule schedule(const std::vector<Segment>& segments);

 private:
  struct Flow {
    int written, freed;  // rows
    int ring_rows;
    bool internal;
  };

  void begin(Segment segment);
  void run();
  Rows needs(int layer, int storage, int row) const;
  void advance(int layer, int rows);
  void take_step(int layer, int rows);
  void release(int storage);
  int64_t whole_bytes(int index, int rows) const;

  const Program& program_;
  std::vector<Users> users_;
  std::vector<int64_t> bytes_before_;

  // Of the segment in hand.
  Segment segment_{};
  std::vector<int> done_;    // rows, by layer
  std::vector<Flow> flows_;  // by storage
  std::vector<int> touched_;
  int64_t live_bytes_ = 0;
  SegmentCost cost_;
  Schedule* record_ = nullptr;
};

}  // namespace ocelli::compiler
