#include "host/toolchain/compiler/layout.h"

#include <algorithm>
#include <cmath>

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
  Layout layout{.schedule = scheduler.schedule(partition.segments),
                .storages = std::vector<nn::Buffer>(program.storages.size()),
                .scratch = std::vector<nn::Buffer>(program.layers.size())};
  std::vector<Block> blocks;
  std::vector<int> storage_blocks(program.storages.size(), kNone);
  const std::vector<Users> users = users_of(program);
  for (int i = 0; i < std::ssize(users); ++i) {
    if (users[i].writers.empty() && !program.storages[i].is_port) continue;
    storage_blocks[i] = static_cast<int>(blocks.size());
    blocks.push_back(storage_block(program.storages[i], layout.schedule, i));
    blocks.back().accesses *= accesses(program, users[i]);
  }

  // Scratch holds nothing from one step to the next, so the layers of a segment share theirs.
  std::vector<int> scratch_blocks(program.layers.size(), kNone);
  const std::vector<nn::Step>& steps = layout.schedule.steps;
  int step = 0;
  for (const auto& [first, end, band] : partition.segments) {
    const int first_step = step;
    while (step < std::ssize(steps) && steps[step].layer < end) ++step;
    Block scratch{0, {{first_step, step - 1}}, HUGE_VAL};
    for (int i = first; i < end; ++i) {
      const auto bytes = static_cast<int64_t>(program.layers[i].kernel.scratch_bytes);
      scratch.row_bytes = std::max(scratch.row_bytes, bytes);
      if (bytes > 0) scratch_blocks[i] = static_cast<int>(blocks.size());
    }
    if (scratch.row_bytes > 0) blocks.push_back(std::move(scratch));
  }

  const int64_t good_enough =
      costs.ram_weight > 0 ? partition.peak_bytes * 101 / 100 : partition.peak_bytes * 3 / 2;
  const Allocation allocation = allocate(blocks, costs.alignment, fast_bytes, good_enough);
  for (size_t i = 0; i < storage_blocks.size(); ++i) {
    if (storage_blocks[i] != kNone) layout.storages[i] = allocation.buffers[storage_blocks[i]];
  }
  for (size_t i = 0; i < scratch_blocks.size(); ++i) {
    if (scratch_blocks[i] == kNone) continue;
    layout.scratch[i] = allocation.buffers[scratch_blocks[i]];
    layout.scratch[i].bytes = program.layers[i].kernel.scratch_bytes;
  }
  layout.arena_bytes = allocation.arena_bytes;
  layout.fast_bytes = allocation.fast_bytes;
  return layout;
}

}  // namespace ocelli::compiler
