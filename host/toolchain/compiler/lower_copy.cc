#include "host/toolchain/compiler/lower_copy.h"

#include "core/nn/layers/copy.h"

namespace ocelli::compiler {
namespace {

using Loop = nn::CopyParameters::Loop;

// The copy's loops, outermost first, without those that go round once.
std::vector<Loop> loops_of(const nn::reference::CopyParameters& copy) {
  std::vector<Loop> loops;
  for (int d = 0; d < nn::reference::kMaxRank; ++d) {
    if (copy.extents.of[d] > 1) {
      loops.push_back({copy.extents.of[d], copy.from.strides[d], copy.to.strides[d]});
    }
  }
  return loops;
}

}  // namespace

bool passes_rows(const nn::reference::CopyParameters& copy, const Access& from, const Access& to) {
  const std::vector<Loop> loops = loops_of(copy);
  if (loops.empty()) return false;
  const Loop& rows = loops.front();
  const auto inner = Span<const Loop>(loops).subspan(1);
  const int64_t from_row = from.row_elements();
  return rows.count == to.height && rows.to_step == to.row_elements() && rows.from_step >= 0 &&
         rows.from_step % from_row == 0 &&
         nn::stays_in_row(inner, &Loop::from_step, copy.from.offset % from_row, 1, from_row) &&
         nn::stays_in_row(inner, &Loop::to_step, copy.to.offset, 1, to.row_elements());
}

LoweredLayer copy_layer(const nn::reference::CopyParameters& copy, const Access& from,
                        const Access& to, int fill) {
  const auto from_row = static_cast<int32_t>(from.row_elements());
  nn::CopyParameters p{};
  p.first_row = copy.from.offset / from_row;
  p.from = copy.from.offset % from_row;
  p.to = copy.to.offset;
  p.fill = fill;
  std::vector<Loop> loops = loops_of(copy);
  if (to.height > 1) {
    p.row_step = loops.front().from_step / from_row;
    loops.erase(loops.begin());
  }
  for (p.run_bytes = 1; !loops.empty() && loops.back().from_step == p.run_bytes &&
                        loops.back().to_step == p.run_bytes;
       loops.pop_back()) {
    p.run_bytes *= loops.back().count;
  }
  // When runs are single bytes, only the innermost loop is free of calls, so make it the longest.
  if (p.run_bytes == 1) std::ranges::stable_sort(loops, {}, &Loop::count);
  p.loop_count = static_cast<int32_t>(loops.size());
  std::ranges::copy(loops, p.loops);

  LoweredLayer layer{
      .kind = nn::LayerKind::kCopy, .input = from, .output = to, .parameters = bytes_of(p)};
  layer.reads = window_rows({from.height, to.height, 1, p.row_step, 1, -p.first_row});
  return layer;
}

}  // namespace ocelli::compiler
