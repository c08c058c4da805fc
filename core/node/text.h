// Metrics and notices as lines for a console, with no need of printf.
#pragma once

#include "core/node/report.h"

namespace ocelli::node {

inline constexpr size_t kMaxLineBytes = 256;

// Each writes one line and a zero byte, and returns the line. A line is cut to fit; `room` has at
// least two bytes.

// "F12 own=2 peer=1 fused=3 invoke_us=...", the console's line for a frame.
Span<const char> to_line(const Metrics& metrics, uint32_t frame, Span<char> room);
// "node 7 is offline"
Span<const char> to_line(const Notice& notice, Span<char> room);

}  // namespace ocelli::node
