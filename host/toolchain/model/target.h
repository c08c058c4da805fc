// What a model can be compiled for.
#pragma once

#include <string_view>

namespace ocelli {

// kPortable has plain C++ kernels only, and runs on any core and on the host.
enum class Target { kHost, kCortexM4, kCortexM7, kCortexM55, kPortable };

// As on the command line, and in the order of Target.
constexpr std::string_view kTargetNames[] = {"host", "cortex-m4", "cortex-m7", "cortex-m55",
                                             "portable"};

constexpr std::string_view target_name(Target target) {
  return kTargetNames[static_cast<int>(target)];
}

}  // namespace ocelli
