// Turns a graph into a plan for one target.
//
//   lower      operators become layers, reading and writing storages
//   fold       padding, activations, sums and copies merge into their neighbours
//   select     the target's back end packs weights and prices each layer
//   partition  layers are cut into runs that pass rows, trading cycles and cache misses against RAM
//   allocate   storages get addresses, overlapping wherever their rows' lives do not
//   emit       the plan's bytes
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/nn/plan_format.h"
#include "host/toolchain/model/graph.h"
#include "host/toolchain/model/memory_model.h"
#include "host/toolchain/model/target.h"

namespace ocelli {

struct CompileOptions {
  Target target = Target::kHost;
  // The fastest plan within this much RAM. Without it, a few percent of speed go to saving RAM.
  std::optional<size_t> ram_limit{};
  size_t fast_bytes = 0;  // of a second, faster region, such as DTCM
  bool stream_input = false;
  std::vector<uint8_t> attachment{};
  std::optional<nn::KernelSetId> kernels{};  // instead of the target's best
  std::optional<MemoryModel> memory{};       // instead of the target's usual one
};

struct LayerReport {
  std::string name;    // its operators, such as "PAD+CONV_2D+ADD"
  std::string kernel;  // what runs it
  std::vector<int> ops;
  int64_t macs, estimated_cycles;
  size_t flash_bytes;
  size_t live_bytes;        // the most of the two regions that is in use while it runs
  int64_t miss_cycles = 0;  // the part of the estimate that goes to the cache
};

struct CompiledModel {
  std::vector<uint8_t> plan;
  std::vector<LayerReport> layers;
  size_t arena_bytes, fast_bytes;
  size_t ram_bytes;  // those two, the Executor and its stack
  int64_t macs, estimated_cycles;
  MemoryModel memory{};  // that it was compiled for
};

// `graph` has passed validate(). Past `ram_limit`, throws an Error that names the layer at fault
// and the RAM that would do.
CompiledModel compile(const Graph& graph, const CompileOptions& options = {});

// The smallest `ram_limit` that compile() can meet.
size_t least_ram(const Graph& graph, CompileOptions options);

}  // namespace ocelli
