#include "host/toolchain/compiler/backends/arm_dsp.h"

#include "host/toolchain/compiler/backends/portable.h"

namespace ocelli::compiler {

Machine ArmDsp::machine() const {
  Machine machine = portable_backend().machine();
  machine.set = nn::KernelSetId::kArmDsp;
  machine.patch_bytes = 2176;
  machine.pool_tap = 3.5;
  machine.stack_bytes = 1024;
  return machine;
}

Kernel ArmDsp::begin(const Filter& filter, nn::arm_dsp::Counts counts, int odd,
                     const std::string& name) {
  return {.set = nn::KernelSetId::kArmDsp,
          .name = "dsp " + name + (odd > 0 ? ", " + std::to_string(odd) + " slow" : ""),
          .variant = filter.rectified() ? nn::arm_dsp::kRectified : 0,
          .weights = bytes_of(counts)};
}

const Backend& arm_dsp_backend() {
  static const ArmDsp backend;
  return backend;
}

}  // namespace ocelli::compiler
