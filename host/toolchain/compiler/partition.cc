#include "host/toolchain/compiler/partition.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "host/toolchain/compiler/misses.h"

namespace ocelli::compiler {
namespace {

constexpr int kWhole = UINT16_MAX;
constexpr int kBands[] = {1, 2, 3, 6, 12, kWhole};

// To keep the search quick, the longer a segment is, the fewer forms of it are tried.
constexpr int kLongestAnywhere = 4;  // layers; longer ones start and end where little is alive
constexpr int kLongestInAnyBand = 12;
constexpr int kLongest = 72;

// Without a memory model, what it costs to have hot buffers outside the fast region, as a share of
// the cycles.
constexpr double kSlowRegionPenalty = 1;

struct Choice {
  Segment segment;
  int copies;
  double cycles;
  int64_t peak_bytes;
};

// The share of `bytes` that does not fit in `room`.
double spill(int64_t bytes, int64_t room) {
  return room > 0 && bytes > room ? 1 - static_cast<double>(room) / static_cast<double>(bytes) : 0;
}

// The segment with no weights copied, and with each number of copies that makes it clearly faster.
void add_with_misses(SegmentMisses misses, Segment segment, const SegmentCost& cost,
                     std::vector<Choice>& all) {
  constexpr double kLeastGain = 0.002;  // as a share of the cycles
  double fastest = HUGE_VAL;
  int copies = 0;
  do {
    const std::vector<double> by_layer = misses.cycles();
    const double cycles = std::accumulate(by_layer.begin(), by_layer.end(), cost.cycles);
    if (cycles < fastest * (1 - kLeastGain)) {
      fastest = cycles;
      all.push_back({segment, copies, cycles, cost.peak_bytes + misses.copied_bytes()});
    }
    ++copies;
  } while (misses.copy_another());
}

// Sorted by their ends.
std::vector<Choice> choices(const Program& program, Scheduler& scheduler, const CostModel& costs,
                            size_t fast_bytes) {
  const int layers = static_cast<int>(program.layers.size());
  const auto is_narrow = [&](int cut) {
    return cut == 0 || cut == layers ||
           scheduler.bytes_before(cut) <=
               std::min(scheduler.bytes_before(cut - 1), scheduler.bytes_before(cut + 1));
  };
  const int longest = costs.ram_weight > 0 ? kLongest : kLongestInAnyBand;
  std::vector<Choice> all;
  for (int end = 1; end <= layers; ++end) {
    int height = 0;
    for (int first = end - 1; first >= std::max(end - longest, 0); --first) {
      height = std::max(height, program.layers[first].output.height);
      if (end - first > kLongestAnywhere && !(is_narrow(first) && is_narrow(end))) continue;
      for (const int band : kBands) {
        const Segment segment{first, end, band};
        const SegmentCost cost = scheduler.price(segment);
        const auto fast = static_cast<int64_t>(fast_bytes);
        if (costs.memory.has_cache()) {
          add_with_misses({program, segment, cost, costs, fast}, segment, cost, all);
        } else {
          const double slowdown = 1 +
                                  costs.cache_penalty * spill(cost.peak_bytes, costs.cache_bytes) +
                                  kSlowRegionPenalty * spill(cost.hot_bytes, fast);
          all.push_back({segment, 0, cost.cycles * slowdown, cost.peak_bytes});
        }
        if (band >= height || end - first > kLongestInAnyBand) break;
      }
    }
  }
  return all;
}

std::optional<Partition> fastest_within(const std::vector<Choice>& all, int layers, int64_t bytes) {
  std::vector<double> cycles(layers + 1, HUGE_VAL);
  std::vector<const Choice*> last(layers + 1);
  cycles[0] = 0;
  for (const Choice& choice : all) {
    const double total = cycles[choice.segment.first] + choice.cycles;
    if (choice.peak_bytes <= bytes && total < cycles[choice.segment.end]) {
      cycles[choice.segment.end] = total;
      last[choice.segment.end] = &choice;
    }
  }
  if (std::isinf(cycles[layers])) return {};
  Partition partition{{}, {}, cycles[layers], 0};
  for (int end = layers; end > 0; end = last[end]->segment.first) {
    partition.segments.push_back(last[end]->segment);
    partition.copies.push_back(last[end]->copies);
    partition.peak_bytes = std::max(partition.peak_bytes, last[end]->peak_bytes);
  }
  std::ranges::reverse(partition.segments);
  std::ranges::reverse(partition.copies);
  return partition;
}

}  // namespace

std::vector<Partition> best_partitions(const Program& program, Scheduler& scheduler,
                                       const CostModel& costs, size_t fast_bytes) {
  const std::vector<Choice> all = choices(program, scheduler, costs, fast_bytes);
  const int layers = static_cast<int>(program.layers.size());
  std::vector<Partition> front;
  for (int64_t bytes = INT64_MAX; auto partition = fastest_within(all, layers, bytes);) {
    bytes = partition->peak_bytes - 1;
    front.push_back(std::move(*partition));
    if (layers == 0) break;
  }
  return front;
}

}  // namespace ocelli::compiler
