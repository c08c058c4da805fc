// Times a compiled model on this computer, on one thread.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/toolchain/compiler/compiler.h"

namespace ocelli {

// All in milliseconds, from raw inputs to raw outputs.
struct HostTiming {
  int runs = 0;
  double median = 0, least = 0;
  std::vector<double> layers;  // the least that each took, in further runs made step by step
};

// Takes about `seconds`, and at least three inferences.
HostTiming time_on_host(const CompiledModel& model, std::span<const uint8_t> input, double seconds);

}  // namespace ocelli
