#include "host/toolchain/compiler/backends/backend.h"

#include "core/nn/kernels/kernel_set.h"
#include "host/toolchain/compiler/backends/arm_dsp.h"
#include "host/toolchain/compiler/backends/helium.h"
#include "host/toolchain/compiler/backends/portable.h"
#include "host/toolchain/compiler/backends/vector.h"

namespace ocelli::compiler {
namespace {

using enum nn::KernelSetId;

nn::KernelSetId best_kernels(Target target) {
  switch (target) {
    case Target::kCortexM4:
    case Target::kCortexM7:
      return kArmDsp;
    case Target::kCortexM55:
      return kHelium;
    case Target::kHost:
      for (const nn::KernelSetId set : {kAvx512, kAvx2, kNeon}) {
        if (nn::find_kernels(set) != nullptr) return set;
      }
      return kPortable;
    default:
      return kPortable;
  }
}

}  // namespace

const Backend& backend_for(const CompileOptions& options) {
  switch (const nn::KernelSetId set = options.kernels.value_or(best_kernels(options.target))) {
    case kArmDsp:
      return arm_dsp_backend();
    case kHelium:
      return helium_backend();
    case kNeon:
    case kAvx2:
    case kAvx512:
      return vector_backend(set);
    default:
      return portable_backend();
  }
}

}  // namespace ocelli::compiler
