// Checks that a build of the engine gives the bytes that the exporting computer got.
//
// The input is noise that every target can make alike, so the vector is only a digest of the
// outputs. It follows the plan's last byte, and so travels with a plan that is loaded from storage.
#pragma once

#include <cstdint>

#include "core/nn/executor.h"

namespace ocelli::nn {

struct SelfTestVector {
  static constexpr uint32_t kMagic = 0x3154534F;  // "OST1"
  uint32_t magic, digest;
};

// Runs one inference on the noise. `executor` has been initialised with `plan`.
SelfTestVector run_self_test(const Plan& plan, Executor& executor, void (*between_steps)());

// `bytes` are those that `plan` was loaded from.
Status check_self_test(Span<const uint8_t> bytes, const Plan& plan, Executor& executor,
                       void (*between_steps)());

// A plan for kernels that no chip has run yet is followed by one for the portable kernels, which
// starts at a multiple of this. Returns that start, or 0 if there is none.
constexpr size_t kFallbackAlignment = 16;
size_t find_fallback(Span<const uint8_t> bytes);

}  // namespace ocelli::nn
