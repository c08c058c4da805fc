#include "host/toolchain/compiler/backends/arm_dsp_summary.h"

#include <gtest/gtest.h>

#include "host/toolchain/compiler/backends/backend.h"

namespace ocelli::compiler {
namespace {

constexpr int kSide = 24, kChannels = 32;

// A rectified layer with small weights, whose channels all take the fast path.
Filter filter_of(int kernel, int stride, int input_channels, int taps) {
  const nn::reference::WindowAxis axis{.input = kSide * stride,
                                       .output = kSide,
                                       .filter = kernel,
                                       .stride = stride,
                                       .dilation = 1,
                                       .padding = kernel / 2};
  return {.parameters = {{axis, axis, input_channels, kChannels}, -128, -128, 0, 0},
          .taps = taps,
          .weights = std::vector<int8_t>(size_t{kChannels} * taps, 3),
          .bias = std::vector<int32_t>(kChannels),
          .rescales = std::vector<nn::Rescale>(kChannels, {1 << 30, -7})};
}

void expect_near(const Kernel& kernel, double cycles) {
  EXPECT_NEAR(cycles * kSide * kSide * kChannels / kernel.cycles(kSide), 1, 0.3);
}

TEST(ArmDspSummary, FollowsTheBackEnd) {
  for (const int depth : {16, 48, 192}) {
    SCOPED_TRACE(depth);
    expect_near(arm_dsp_backend().matmul(filter_of(1, 1, depth, depth), nullptr),
                arm_dsp_summary::conv_cycles(depth));
  }
  for (const int kernel : {3, 5, 7}) {
    SCOPED_TRACE(kernel);
    expect_near(arm_dsp_backend().depthwise(filter_of(kernel, 1, kChannels, kernel * kernel)),
                arm_dsp_summary::depthwise_cycles(kernel * kernel, 1));
  }
}

}  // namespace
}  // namespace ocelli::compiler
