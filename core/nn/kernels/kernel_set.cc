#include "core/nn/kernels/kernel_set.h"

#include "core/nn/kernel_list.h"
#include "core/nn/kernels/arm_dsp/kernels.h"
#include "core/nn/kernels/helium/kernels.h"
#include "core/nn/kernels/portable/kernels.h"
#include "core/nn/kernels/vector/kernels.h"

namespace ocelli::nn {
namespace {

[[maybe_unused]] constexpr bool is_linked(KernelSetId set) {
  return kLinkedKernels.has(kernel::of(set));
}

}  // namespace

const KernelSet* find_kernels(KernelSetId id) {
  switch (id) {
    case KernelSetId::kPortable:
      return &portable::kKernels;
#if OCELLI_ARM_DSP
    case KernelSetId::kArmDsp:
      if constexpr (is_linked(KernelSetId::kArmDsp)) return &arm_dsp::kKernels;
      break;
#endif
#ifdef __ARM_FEATURE_MVE
    case KernelSetId::kHelium:
      if constexpr (is_linked(KernelSetId::kHelium)) return &helium::kKernels;
      break;
#endif
#ifdef __aarch64__
    case KernelSetId::kNeon:
      if constexpr (is_linked(KernelSetId::kNeon)) return vector::neon_kernels();
      break;
#endif
#ifdef __x86_64__
    case KernelSetId::kAvx2:
      if constexpr (is_linked(KernelSetId::kAvx2)) return vector::avx2_kernels();
      break;
    case KernelSetId::kAvx512:
      if constexpr (is_linked(KernelSetId::kAvx512)) return vector::avx512_kernels();
      break;
#endif
    default:
      break;
  }
  return nullptr;
}

}  // namespace ocelli::nn
