// The arm_dsp back end's costs on a Cortex-M4 for callers that have no weights yet, such as the
// pruner. They are straight lines fitted to the back end, and a test holds them to it.
#pragma once

namespace ocelli::compiler::arm_dsp_summary {

constexpr double kAddCycles = 12, kCopyCycles = 2;  // all cycles are for one output element
constexpr double conv_cycles(double taps) { return 8 + 1.05 * taps; }
constexpr double depthwise_cycles(double taps, int stride) {
  return 13.5 + 0.83 * taps + (stride > 1 ? 16 : 0);
}

// Bytes of the plan for one output channel: its weights, bias and scale.
constexpr double channel_bytes(double taps) { return taps + 12; }

}  // namespace ocelli::compiler::arm_dsp_summary
