// Splits a layer's weights into the two parts that format.h describes.
#pragma once

#include "core/base/bytes.h"
#include "core/base/span.h"
#include "core/nn/kernels/arm_dsp/format.h"

namespace ocelli::nn::arm_dsp {

struct Records {
  static bool fit(Span<const uint8_t> weights, uint32_t record_bytes) {
    if (weights.size() < sizeof(Counts)) return false;
    const auto [records, fixed] = load<Counts>(weights.data());
    return fixed >= 0 && fixed <= records &&
           static_cast<uint32_t>(records) <= (weights.size() - sizeof(Counts)) / record_bytes;
  }

  Records(Span<const uint8_t> weights, uint32_t record_bytes)
      : counts(*reinterpret_cast<const Counts*>(weights.data())),
        fast(weights.subspan(sizeof(Counts), counts.records * record_bytes)),
        odd(weights.subspan(sizeof(Counts) + fast.size())) {}

  Counts counts;
  Span<const uint8_t> fast, odd;
};

}  // namespace ocelli::nn::arm_dsp
