#include "host/toolchain/compiler/fit.h"

#include <algorithm>

#include "host/base/error.h"

namespace ocelli {
namespace {

size_t slow_bytes(const CompiledModel& model) { return model.ram_bytes - model.fast_bytes; }

// The compiler's limit is on both regions together, and a smaller plan may use less of the fast
// one.
CompiledModel shrink(const Graph& graph, CompiledModel model, CompileOptions options,
                     size_t budget) {
  while (slow_bytes(model) > budget) {
    options.ram_limit = budget + model.fast_bytes;
    model = compile(graph, options);
  }
  return model;
}

[[noreturn]] void refuse_plan(const CompiledModel& model, size_t budget, size_t beside,
                              const char* memory) {
  const size_t room = budget - std::min(budget, beside);
  size_t sum = 0;
  const auto last = std::ranges::find_if(model.layers, [&](const LayerReport& layer) {
    return (sum += layer.flash_bytes) > room || &layer == &model.layers.back();
  });
  const auto largest = std::ranges::max_element(model.layers, {}, &LayerReport::flash_bytes);
  const std::string layers =
      model.layers.empty()
          ? ""
          : fmt::format(", which runs out at layer {} ({}). The largest is layer {} ({}), with {}",
                        last - model.layers.begin(), last->name, largest - model.layers.begin(),
                        largest->name, largest->flash_bytes);
  throw Error(
      "the plan takes {} bytes of {}, and has {}{}. A model with {}% of the weights would fit",
      model.plan.size(), memory, room, layers, 100 * room / model.plan.size());
}

BoardFit fit(const Graph& graph, const BoardSpec& board, const CompileOptions& options) {
  const CompiledModel model = compile(graph, options);
  const size_t image = model.plan.size() + kMaxEngineCodeBytes;
  if (image > board.flash_budget())
    refuse_plan(model, board.flash_budget(), kMaxEngineCodeBytes, "flash");

  size_t on_chip = board.ram_budget();
  size_t external = board.external_ram_budget();
  if (board.loads_into_ram) {
    size_t& home = external > 0 ? external : on_chip;
    if (image > home) {
      const size_t beside = kMaxEngineCodeBytes + (external > 0 ? 0 : slow_bytes(model));
      refuse_plan(model, home, beside, "RAM, since this board cannot run from flash");
    }
    home -= image;
  }
  try {
    return {shrink(graph, model, options, on_chip)};
  } catch (const Error&) {
    if (external == 0) throw;
    return {shrink(graph, model, options, external), true};
  }
}

}  // namespace

BoardFit fit_board(const Graph& graph, const BoardSpec& board, CompileOptions options) {
  options.target = board.target;
  // A Linux board is 64-bit Arm, whatever this computer is.
  if (board.target == Target::kHost) options.kernels = nn::KernelSetId::kNeon;
  if (options.fast_bytes == 0) options.fast_bytes = board.fast_ram_budget();
  if (options.fast_bytes > board.fast_ram_bytes) {
    throw Error("the {} has {} bytes of fast RAM, not {}", board.title, board.fast_ram_bytes,
                options.fast_bytes);
  }
  try {
    return fit(graph, board, options);
  } catch (const Error& error) {
    throw Error("does not fit the {}: {}", board.title, error.what());
  }
}

std::string what_would_fit(const Graph& graph, const BoardSpec& board,
                           const CompileOptions& options) {
  std::string names;
  for (const BoardSpec& other : all_boards()) {
    try {
      fit_board(graph, other, {.stream_input = options.stream_input});
      names += fmt::format("{}{}", names.empty() ? ". As it is, it fits " : ", ", other.name);
    } catch (const Error&) {
      continue;
    }
  }
  return fmt::format("{}. `ocelli train --board {}` makes a model that fits", names, board.name);
}

}  // namespace ocelli
