// The table of kernel sets. The engine, the compiler and the exporter all read it.
#pragma once

#include <cstdint>

// A row has the set's id, its name, and the start of its sources' paths in core/nn/kernels.
//
// The set's own files define nn::NAME_kernels(), and its back end compiler::NAME_backend(). Plans
// store ids, so new rows go last. Of the sets that a processor can run, the last is the fastest.
#define OCELLI_KERNEL_SETS(ROW)         \
  ROW(kPortable, portable, "")          \
  ROW(kArmDsp, arm_dsp, "arm_dsp/")     \
  ROW(kHelium, helium, "helium/")       \
  ROW(kNeon, neon, "vector/")           \
  ROW(kAvx2, avx2, "vector/avx2")       \
  ROW(kAvx512, avx512, "vector/avx512") \
  ROW(kPie, pie, "pie/")

namespace ocelli::nn {

#define OCELLI_ROW(id, name, sources) id,
enum class KernelSetId : uint32_t { OCELLI_KERNEL_SETS(OCELLI_ROW) };
#undef OCELLI_ROW

}  // namespace ocelli::nn
