// What host/toolchain/emulator/inference.cc and the `infer` firmware send each other.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ocelli::qemu {

enum class JobKind : uint32_t {
  kWhole,     // one region round the inference
  kByStep,    // one region round each step
  kSelfTest,  // like kWhole, but it checks its own output and writes nothing
};

// The firmware's input is a series of these. Each is followed by a plan, the joined inputs and,
// for kSelfTest, the expected outputs, every part padded to the size of this header.
struct JobHeader {
  JobKind kind;
  uint32_t plan_bytes, input_bytes, expected_bytes;
};

constexpr size_t padded(size_t bytes) {
  return (bytes + sizeof(JobHeader) - 1) / sizeof(JobHeader) * sizeof(JobHeader);
}

// Each job's output is the layer of each step as a uint32_t if it is kByStep, then kEndOfSteps,
// then this, then the joined outputs.
struct JobResult {
  uint32_t executor_bytes, stack_bytes, output_bytes;
};

constexpr uint32_t kEndOfSteps = UINT32_MAX;

// On each side of each region of memory. It leaves regions aligned to four bytes and no more.
constexpr size_t kGuardBytes = 1028;

}  // namespace ocelli::qemu
