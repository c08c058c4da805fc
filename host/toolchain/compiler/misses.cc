#include "host/toolchain/compiler/misses.h"

#include <algorithm>

namespace ocelli::compiler {
namespace {

// Reading more than a cache holds, over and over, misses every time. As shares of the cache, misses
// start here since buffers collide in its sets, and are complete there, with one way's worth over.
constexpr double kFirstMisses = 0.6, kAllMisses = 1.25;

// What a step reads of the plan besides weights: its layer, views and parameters, in whole lines.
constexpr double kDescriptorBytes = 400;

// The share of `bytes` that does not fit in `room`.
double share_outside(double bytes, double room) {
  return bytes > room && bytes > 0 ? 1 - std::max(room, 0.0) / bytes : 0;
}

}  // namespace

SegmentMisses::SegmentMisses(const Program& program, Segment segment, const SegmentCost& cost,
                             const CostModel& costs, int64_t fast_bytes)
    : costs_(costs),
      first_(segment.first),
      ring_bytes_(static_cast<double>(cost.ring_bytes)),
      whole_bytes_(static_cast<double>(cost.peak_bytes - cost.ring_bytes)),
      fast_bytes_(static_cast<double>(fast_bytes)) {
  for (int i = segment.first; i < segment.end; ++i) {
    const LoweredLayer& layer = program.layers[i];
    const int tables = layer.tail.first_table.has_value() + layer.tail.last_table.has_value();
    layers_.push_back({cost.accesses[i - first_], static_cast<double>(layer.kernel.weights.size()),
                       kDescriptorBytes + static_cast<double>(tables * sizeof(Table)),
                       static_cast<double>(layer.kernel.scratch_bytes), false});
  }
}

bool SegmentMisses::copy_another() {
  const auto passes = [](const Traffic& layer) { return layer.copied ? 0 : layer.accesses.passes; };
  Traffic& busiest = *std::ranges::max_element(layers_, {}, passes);
  if (passes(busiest) < 2) return false;
  busiest.copied = true;
  copied_bytes_ += round_up(static_cast<int64_t>(busiest.weight_bytes), costs_.alignment);
  return true;
}

double SegmentMisses::miss_rate(double bytes_between_reads) const {
  const double share = bytes_between_reads / costs_.memory.cache.bytes;
  return std::clamp((share - kFirstMisses) / (kAllMisses - kFirstMisses), 0.0, 1.0);
}

std::vector<double> SegmentMisses::cycles() const {
  const MemoryModel& memory = costs_.memory;
  const double plan_byte = 1.0 * memory.plan_line_cycles / memory.cache.line_bytes;
  const double arena_byte = 1.0 * memory.arena_line_cycles / memory.cache.line_bytes;

  // The shares that lie behind the cache. Rings and copies get the fast region first.
  const double busy_bytes = ring_bytes_ + static_cast<double>(copied_bytes_);
  const double busy_share = arena_byte > 0 ? share_outside(busy_bytes, fast_bytes_) : 0;
  const double whole_share =
      arena_byte > 0 ? share_outside(whole_bytes_, fast_bytes_ - busy_bytes) : 0;

  // Between two steps of a layer, each of the others takes about one.
  double round_bytes = busy_share * busy_bytes;
  for (const Traffic& layer : layers_) {
    round_bytes += layer.table_bytes + (layer.copied ? 0 : layer.weight_bytes) +
                   whole_share * layer.accesses.whole_bytes / layer.accesses.steps;
  }
  const double between_steps = miss_rate(round_bytes);

  std::vector<double> all;
  for (const Traffic& layer : layers_) {
    const double steps = layer.accesses.steps,
                 passes = std::max(layer.accesses.passes, layer.accesses.steps);
    const double cached_weights = layer.weight_bytes * (layer.copied ? busy_share : 1);
    const double tensor_bytes =
        busy_share * layer.accesses.ring_bytes + whole_share * layer.accesses.whole_bytes;
    const double in_step =
        miss_rate(cached_weights + busy_share * layer.scratch_bytes + tensor_bytes / passes);
    const double reads = 1 + (steps - 1) * between_steps + (passes - steps) * in_step;

    double sum = layer.table_bytes * (1 + (steps - 1) * between_steps) * plan_byte;
    sum += layer.copied ? layer.weight_bytes * (plan_byte + costs_.copy) +
                              (reads + 1) * cached_weights * arena_byte
                        : reads * layer.weight_bytes * plan_byte;
    sum += arena_byte * (busy_share * layer.accesses.ring_bytes * between_steps +
                         whole_share * layer.accesses.whole_bytes *
                             miss_rate(round_bytes + whole_share * whole_bytes_));
    all.push_back(sum);
  }
  return all;
}

}  // namespace ocelli::compiler
