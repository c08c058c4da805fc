// Runs compiled models as firmware, with guard bytes round their memory and a painted stack.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/toolchain/compiler/compiler.h"
#include "host/toolchain/emulator/emulator.h"

namespace ocelli {

struct Job {
  CompiledModel model;
  std::vector<uint8_t> input;  // raw tensors, joined
};

struct Emulated {
  std::vector<uint8_t> output;
  size_t stack_bytes = 0;
  size_t ram_bytes = 0;  // both regions, the Executor and the stack that it really took
  Cost cost{};           // only if counted
};

// Many jobs share one start of QEMU. If one fails, the Error starts with "job N".
std::vector<Emulated> emulate(Target target, std::span<const Job> jobs, bool count = false);
Emulated emulate(Target target, const Job& job, bool count = false);

struct Profile {
  Emulated whole;
  std::vector<FunctionCost> functions;
  // From a second inference, made one step at a time.
  std::vector<Cost> layers;
  int steps = 0;
  Cost longest_step{};
};

Profile profile(Target target, const Job& job);

// An ELF file that needs nothing else. It runs one inference between the markers, and exits by
// semihosting with success only if it made `expected_output`.
std::vector<uint8_t> standalone_firmware(Target target, const Job& job,
                                         std::span<const uint8_t> expected_output);

}  // namespace ocelli
