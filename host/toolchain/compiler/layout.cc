#include "host/toolchain/compiler/layout.h"

#include <algorithm>
#include <cmath>

#include "host/toolchain/compiler/misses.h"

namespace ocelli::compiler {
namespace {

// How often each byte of a tensor is read or written.
double accesses(const Program& program, const Users& users) {
  double count = 1;
  for (const int reader : users.readers) {
    const LoweredLayer& layer = program.layers[reader];
    count += layer.kind == nn::LayerKind::kDepthwise ? layer.filter.taps : 1;
  }
  return count;
}

}  // namespace

Block storage_block(const Storage& storage, const Schedule& schedule, int index) {
  const std::vector<Life>& lives = schedule.lives[index];
  const int rows = schedule.ring_rows[index];
  const double laps = 1.0 * storage.height / rows;
  if (rows == storage.height && !storage.staging) return {storage.row_bytes, lives, laps};
  return {storage.bytes(rows), {{lives.front().birth, lives.back().death}}, laps};
}

Layout lay_out(const Program& program, Scheduler& scheduler, const Partition& partition,
               const CostModel& costs, size_t fast_bytes) {
  const size_t layers = program.layers.size();
  Layout layout{.schedule = scheduler.schedule(partition.segments),
                .storages = std::vector<nn::Buffer>(program.storages.size()),
                .scratch = std::vector<nn::Buffer>(layers),
                .weights = std::vector<nn::Buffer>(layers),
                .miss_cycles = std::vector<double>(layers)};
  std::vector<Block> blocks;
  std::vector<std::pair<nn::Buffer*, size_t>> owners;  // a buffer of the layout, and its block
  const std::vector<Users> users = users_of(program);
  for (int i = 0; i < std::ssize(users); ++i) {
    if (users[i].writers.empty() && !program.storages[i].is_port) continue;
    owners.emplace_back(&layout.storages[i], blocks.size());
    blocks.push_back(storage_block(program.storages[i], layout.schedule, i));
    blocks.back().accesses *= accesses(program, users[i]);
  }

  const std::vector<nn::Step>& steps = layout.schedule.steps;
  for (int index = 0, step = 0; const Segment segment : partition.segments) {
    Life life{step, step};
    while (step < std::ssize(steps) && steps[step].layer < segment.end) life.death = step++;

    // Scratch holds nothing from one step to the next, so the layers of a segment share theirs.
    Block scratch{0, {life}, HUGE_VAL};
    for (int i = segment.first; i < segment.end; ++i) {
      const auto bytes = static_cast<int64_t>(program.layers[i].kernel.scratch_bytes);
      scratch.row_bytes = std::max(scratch.row_bytes, bytes);
      if (bytes > 0) owners.emplace_back(&layout.scratch[i], blocks.size());
    }
    if (scratch.row_bytes > 0) blocks.push_back(std::move(scratch));

    if (!costs.memory.has_cache()) continue;
    const SegmentCost cost = scheduler.price(segment);
    SegmentMisses misses(program, segment, cost, costs, static_cast<int64_t>(fast_bytes));
    for (int left = partition.copies[index++]; left > 0; --left) misses.copy_another();
    std::ranges::copy(misses.cycles(), layout.miss_cycles.begin() + segment.first);
    for (int i = segment.first; i < segment.end; ++i) {
      if (!misses.is_copied(i)) continue;
      owners.emplace_back(&layout.weights[i], blocks.size());
      blocks.push_back({std::ssize(program.layers[i].kernel.weights),
                        {life},
                        1.0 * cost.accesses[i - segment.first].passes});
    }
  }

  const int64_t good_enough =
      costs.ram_weight > 0 ? partition.peak_bytes * 101 / 100 : partition.peak_bytes * 3 / 2;
  const Allocation allocation = allocate(blocks, costs.alignment, fast_bytes, good_enough);
  for (const auto& [buffer, block] : owners) *buffer = allocation.buffers[block];
  for (size_t i = 0; i < layers; ++i)
    layout.scratch[i].bytes = program.layers[i].kernel.scratch_bytes;
  layout.arena_bytes = allocation.arena_bytes;
  layout.fast_bytes = allocation.fast_bytes;
  return layout;
}

}  // namespace ocelli::compiler
