#include "core/nn/kernels/portable/kernels.h"

#include "core/nn/kernel_list.h"
#include "core/nn/kernels/planes.h"

namespace ocelli::nn::portable {

const KernelSet kKernels = {accepts_matmul,
                            if_linked(kernel::kPortableMatmul, matmul),
                            planes::accepts_stage,
                            planes::stage,
                            accepts_depthwise,
                            if_linked(kernel::kPortableDepthwise, depthwise),
                            add,
                            mul,
                            maximum,
                            look_up,
                            quantize,
                            false,
                            linear_sum};

bool are_channels(Span<const uint8_t> records, int32_t weights, int32_t channels) {
  const uint32_t bytes = channel_bytes(weights);
  if (records.size() % bytes != 0) return false;
  for (size_t at = 0; at < records.size(); at += bytes) {
    const auto& channel = *reinterpret_cast<const Channel*>(&records[at]);
    if (channel.index < 0 || channel.index >= channels || !channel.rescale.valid()) return false;
  }
  return true;
}

void add(const reference::AddParameters& p, const int8_t* a, const int8_t* b, int8_t* output,
         int32_t count) {
  const reference::AddParameters local = p;  // which the stores cannot alias
  for (int32_t i = 0; i < count; ++i) output[i] = reference::add(local, a[i], b[i]);
}

void mul(const reference::MulParameters& p, const int8_t* a, const int8_t* b, int8_t* output,
         int32_t count) {
  const reference::MulParameters local = p;
  for (int32_t i = 0; i < count; ++i) output[i] = reference::mul(local, a[i], b[i]);
}

void linear_sum(const LinearSum& sum, const int8_t* a, const int8_t* b, int8_t* output,
                int32_t count) {
  const LinearSum local = sum;
  const auto result = [&](int i) { return saturate(local.unsaturated(a[i], b[i])); };
  for (const int8_t* const end = a + (count & ~7); a != end; a += 8, b += 8, output += 8) {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) output[i] = result(i);
  }
  for (int32_t i = 0; i < (count & 7); ++i) output[i] = result(i);
}

void maximum(const int8_t* a, const int8_t* b, int8_t* output, int32_t count) {
  for (int32_t i = 0; i < count; ++i) output[i] = std::max(a[i], b[i]);
}

void look_up(const int8_t* table, const int8_t* input, int8_t* output, int32_t count) {
  const auto* from = reinterpret_cast<const uint8_t*>(input);
  for (const uint8_t* const end = from + (count & ~7); from != end; from += 8, output += 8) {
    int8_t values[8];
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) values[i] = table[from[i]];
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) output[i] = values[i];
  }
  for (int32_t i = 0; i < (count & 7); ++i) output[i] = table[from[i]];
}

void quantize(const reference::QuantizeParameters& p, const float* input, int8_t* output,
              int32_t count) {
  const reference::QuantizeParameters local = p;
  for (int32_t i = 0; i < count; ++i) output[i] = reference::quantize(local, input[i]);
}

}  // namespace ocelli::nn::portable

const ocelli::nn::KernelSet* ocelli::nn::portable_kernels() { return &portable::kKernels; }
