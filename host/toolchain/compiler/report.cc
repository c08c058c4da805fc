#include "host/toolchain/compiler/report.h"

#include <algorithm>
#include <numeric>

namespace ocelli::compiler {
namespace {

// The bytes of tensors that are alive in each step.
std::vector<int64_t> live_bytes(const Program& program, const Layout& layout) {
  const auto steps = static_cast<int>(layout.schedule.steps.size());
  std::vector<int64_t> live(steps + 1);
  const auto count = [&](Life life, int64_t bytes) {
    live[life.birth] += bytes;
    live[std::min(life.death, steps - 1) + 1] -= bytes;
  };
  for (size_t i = 0; i < program.storages.size(); ++i) {
    if (layout.storages[i].bytes == 0) continue;
    const Block block = storage_block(program.storages[i], layout.schedule, static_cast<int>(i));
    for (const Life life : block.rows) count(life, block.row_bytes);
  }
  std::partial_sum(live.begin(), live.end(), live.begin());
  return live;
}

LayerReport describe(const Graph& graph, const Node& node) {
  LayerReport layer{node.ops.empty() ? "INPUT" : "", node.kernel.name, node.ops, 0, 0, 0, 0};
  for (const int index : node.ops) {
    if (!layer.name.empty()) layer.name += '+';
    layer.name += op_name(graph.ops[index].kind);
    if (node.filter.taps > 0) layer.macs += macs(graph, graph.ops[index]);
  }
  const auto& [first_table, combination, last_table] = node.tail;
  layer.flash_bytes = sizeof(nn::Layer) + node.parameters.size() + node.kernel.weights.size() +
                      (first_table ? sizeof(Table) : 0) + (last_table ? sizeof(Table) : 0) +
                      (combination ? sizeof(nn::Combination) : 0);
  return layer;
}

}  // namespace

std::vector<LayerReport> report(const Graph& graph, const Program& program, const Layout& layout) {
  std::vector<LayerReport> layers;
  layers.reserve(program.nodes.size());
  for (const Node& node : program.nodes) layers.push_back(describe(graph, node));
  const std::vector<int64_t> live = live_bytes(program, layout);
  for (size_t i = 0; i < layout.schedule.steps.size(); ++i) {
    const nn::Step step = layout.schedule.steps[i];
    const Kernel& kernel = program.nodes[step.layer].kernel;
    LayerReport& layer = layers[step.layer];
    layer.estimated_cycles += static_cast<int64_t>(kernel.cycles(step.rows));
    layer.flash_bytes += sizeof(step);
    layer.live_bytes = std::max(layer.live_bytes, live[i] + kernel.scratch_bytes);
  }
  return layers;
}

}  // namespace ocelli::compiler
