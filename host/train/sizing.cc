#include "host/train/sizing.h"

#include <algorithm>
#include <limits>

#include "host/base/error.h"
#include "host/toolchain/compiler/fit.h"
#include "host/train/crops.h"
#include "host/train/dequantise.h"
#include "host/train/job/prune.h"

namespace ocelli::train {
namespace {

constexpr int kSizeStep = 32;
constexpr size_t kUsualTileRam = size_t{240}
                                 << 10;  // leaves room for a frame's detections in 256 KiB

// Tiles are read from the frame a row at a time, so a whole one is never in RAM.
CompileOptions for_m4(bool tiled) { return {.target = Target::kCortexM4, .stream_input = tiled}; }

// Why the model does not fit the options' board or RAM, or nothing if it does.
std::optional<std::string> misfit(const Graph& model, const TrainOptions& options,
                                  bool tiled = false) {
  const BoardSpec* board = options.board.empty() ? nullptr : &find_board(options.board);
  CompileOptions settings = for_m4(tiled);
  try {
    if (board != nullptr) fit_board(model, *board, settings);
    settings.ram_limit = options.max_ram;
    if (options.max_ram > 0) compile(model, settings);
  } catch (const Error& error) {
    return error.what();
  }
  return std::nullopt;
}

Network pruned_to(const Network& network, std::span<const Ceiling> ceilings) {
  Pruner pruner(network);
  const std::vector<float> saliency(pruner.pruned().size());
  for (const Ceiling& ceiling : ceilings) pruner.prune_to(ceiling, saliency);
  return pruner.compact(network);
}

// The engine passes rows through a run of layers. Beside one whole tensor, most of its RAM then
// holds the rows that a depthwise window spans. This makes the costliest such layer a step smaller.
std::optional<Ceiling> next_ceiling(const Network& network, std::span<const Ceiling> ceilings) {
  const Network now = pruned_to(network, ceilings);
  const std::vector<int> strides = now.strides();
  std::optional<Ceiling> next;
  int smallest = std::numeric_limits<int>::max(), most = 0;
  for (int i = 0; i < std::ssize(now.layers); ++i) {
    const Layer& layer = now.layers[i];
    const int width = now.width / strides[i];
    smallest = std::min(smallest, width * now.height / strides[i] * layer.channels);
    const int rows = layer.kernel + layer.stride;
    const int bytes = smallest + 2 * rows * (width * layer.stride + layer.kernel) * layer.channels;
    const bool thins = layer.channels > 2 * kChannelStep, crops = layer.kernel > kLeastKernel + 1;
    if (layer.kind != LayerKind::kDepthwise || bytes <= most || !(thins || crops)) continue;
    Ceiling ceiling{i, layer.channels, layer.kernel};
    // Whichever takes the smaller share away.
    if (thins && (!crops || kChannelStep * rows < 2 * layer.channels)) {
      ceiling.channels -= kChannelStep;
    } else {
      ceiling.kernel -= 2;
    }
    if (std::ranges::count(ceilings, ceiling) > 0) continue;  // it cannot go
    next = ceiling;
    most = bytes;
  }
  return next;
}

}  // namespace

Graph stand_in(const Network& network) {
  std::vector<Range> ranges(network.layers.size(), {0, 6});
  for (size_t i = 0; i < ranges.size(); ++i) {
    if (network.layers[i].activation == Activation::kNone) ranges[i].low = -6;
  }
  return quantise(network, choose_quantisation(network, ranges), false);
}

Network choose_network(std::vector<Network> candidates, const TrainOptions& options) {
  // What pruning will leave is not known yet, so a size that the user gave is then taken on trust.
  const bool trusted =
      options.size && (options.max_cycles > 0 || options.max_flash > 0 || options.max_ram > 0);
  std::string reason;
  for (Network& network : candidates) {
    // Below 128 pixels a smaller network does better than a smaller picture.
    const int least =
        options.size.value_or(std::min(network.width, &network == &candidates.back() ? 64 : 128));
    for (int size = network.width; size >= least; size -= kSizeStep) {
      network.width = network.height = size;
      const auto problem = misfit(stand_in(network), options);
      if (!problem || trusted) return std::move(network);
      reason = fmt::format("even at {} pixels, the network {}", size, *problem);
    }
  }
  throw Error("{}", reason);
}

Cost pruning_budget(const Network& network, const TrainOptions& options) {
  if (options.max_cycles == 0 && options.max_flash == 0) return {};
  // The pruner's model is scaled to the compiler's, which is itself a little under the firmware.
  constexpr double kMargin = 0.96;
  const CompiledModel compiled = compile(stand_in(network), {.target = Target::kCortexM4});
  const Cost cost = estimate_cost(network), least = Pruner(network).least_cost();
  const Cost scale = {kMargin * cost.cycles / compiled.estimated_cycles,
                      kMargin * cost.flash_bytes / compiled.plan.size()};
  const Cost budget = {options.max_cycles * scale.cycles, options.max_flash * scale.flash_bytes};
  if (!within(least, budget)) {
    throw Error(
        "at {} pixels, pruning cannot go below about {:.1f} M cycles and {:.0f} KiB of flash; "
        "raise the limit or lower --size",
        network.width, least.cycles / scale.cycles / 1e6,
        least.flash_bytes / scale.flash_bytes / 1024);
  }
  return budget;
}

std::vector<Ceiling> ceilings_for(const Network& network, const TrainOptions& options) {
  std::vector<Ceiling> ceilings;
  if (!options.size || options.max_ram == 0) return ceilings;
  const auto ram = [&] {
    return least_ram(stand_in(pruned_to(network, ceilings)), {.target = Target::kCortexM4});
  };
  for (size_t bytes = ram(); bytes > options.max_ram; bytes = ram()) {
    // Asking the compiler is slow, so the cuts come in ever larger lots.
    const size_t before = ceilings.size();
    while (ceilings.size() <= before + before / 4) {
      const std::optional<Ceiling> next = next_ceiling(network, ceilings);
      if (!next) break;
      ceilings.push_back(*next);
    }
    if (ceilings.size() == before) {
      throw Error(
          "at {} pixels, pruning cannot go below about {} KiB of RAM; raise the limit or lower "
          "--size",
          network.width, bytes >> 10);
    }
  }
  // Each layer gets back what it can.
  for (size_t i = ceilings.size(); i-- > 0;) {
    const Ceiling ceiling = ceilings[i];
    if (std::ranges::count(std::span(ceilings).subspan(i), ceiling.layer, &Ceiling::layer) > 1)
      continue;
    ceilings.erase(ceilings.begin() + i);
    if (ram() > options.max_ram) ceilings.insert(ceilings.begin() + i, ceiling);
  }
  return ceilings;
}

Graph with_best_tile(const Graph& model, const Job& job, TrainOptions options) {
  if (job.description.label_sizes.empty() || options.size) return model;
  if (options.max_ram == 0 && options.board.empty()) options.max_ram = kUsualTileRam;

  struct Tile {
    int width, height;
    double pixels;  // that the network runs over, in a sample of the frames
  };
  constexpr int kMostSide = 640, kFrames = 32;
  // A tile much smaller than the training crops gives the network less context than it relies on.
  const int least_side = std::min(160, job.network.width);
  const int step = job.network.coarsest_stride();
  // Each coarse pass of the search for the objects' size takes a tile, however little of it is
  // frame.
  const int searches = job.description.tiling.estimate ? 2 : 0;
  std::vector<Tile> tiles;
  for (int width = least_side; width <= kMostSide; width += step) {
    for (int height = least_side; height <= kMostSide; height += step) {
      const float reach = 2 * job.description.tiling.overlap * job.description.tiling.target_size;
      if (std::min(width, height) < reach) continue;
      Tile& tile = tiles.emplace_back(Tile{width, height, 0});
      for (size_t i = 0; i < kFrames; ++i) {
        const Sample& frame = job.samples[i * job.samples.size() / kFrames];
        tile.pixels += 1.0 * width * height *
                       (windows_of(frame, job.description, width, height).size() + searches);
      }
    }
  }
  std::ranges::stable_sort(tiles, {}, &Tile::pixels);

  Dequantised parts = dequantise(model);
  std::vector<Tile> too_large;
  for (const Tile& tile : tiles) {
    const auto smaller = [&](const Tile& other) {
      return other.width <= tile.width && other.height <= tile.height;
    };
    if (std::ranges::any_of(too_large, smaller)) continue;
    parts.network.width = tile.width;
    parts.network.height = tile.height;
    Graph resized = quantise(parts.network, parts.activations, false);
    if (!misfit(resized, options, true)) return resized;
    too_large.push_back(tile);
  }
  return model;
}

CompiledModel compile_for_m4(const Graph& model, const TrainOptions& options) {
  const bool tiled = read_description(model).tiling.enabled();
  CompileOptions settings = for_m4(tiled);
  if (options.max_ram > 0)
    settings.ram_limit = std::max(options.max_ram, least_ram(model, settings));
  CompiledModel compiled = compile(model, settings);
  if (const auto problem = misfit(model, options, tiled)) {
    fmt::print(stderr, "WARNING: the model is too large; use a smaller --size: {}\n", *problem);
  }
  return compiled;
}

}  // namespace ocelli::train
