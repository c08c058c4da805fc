#include "host/testing/random_graph.h"
#include "host/testing/random_layers.h"
#include "host/testing/testing.h"
#include "host/toolchain/compiler/session.h"
#include "host/toolchain/model/reference_interpreter.h"

namespace ocelli {
namespace {

// Small and slow, so that even small networks copy their weights.
constexpr MemoryModel kTinyCache{{512, 32, 4}, 2000, 0};

int copying_layers(const CompiledModel& model) {
  return std::ranges::count_if(
      model.layers, [](const LayerReport& layer) { return layer.kernel.ends_with("from RAM"); });
}

// Two layers with 9 KiB of weights each, which every few pixels read again.
Graph dense_network() {
  testing::RandomLayers random(3);
  int x = random.builder().input({1, 24, 24, 32}, {0.1F, 0});
  for (int i = 0; i < 2; ++i) x = random.filter(OpKind::kConv, x, 32, 3, 3, {});
  return random.builder().finish({x});
}

TEST(Misses, CopiedWeightsGiveTheReferenceBytesTwiceRunning) {
  int copies = 0;
  for (uint32_t seed = 0; seed < 200; ++seed) {
    const Graph graph = testing::random_network(seed);
    CompileOptions options{.target = seed % 4 == 0 ? Target::kHost : Target::kPortable,
                           .fast_bytes = seed % 3 * 3000,
                           .stream_input = seed % 2 == 0,
                           .memory = kTinyCache};
    options.memory->arena_line_cycles = seed % 5 * 10;
    options.ram_limit =
        least_ram(graph, options) * (11 + seed % 7) / 10;  // so that layers pass rows
    const CompiledModel model = compile(graph, options);
    copies += copying_layers(model);
    Session session(model);
    for (const uint32_t input_seed : {seed, seed + 1}) {
      const std::vector<uint8_t> input = testing::random_input(graph, input_seed);
      ASSERT_TRUE(session.infer(input) == run_reference(graph, input)) << seed;
    }
  }
  EXPECT_GT(copies, 100);
}

TEST(Misses, WeightsAreCopiedOnlyWhenTheCacheCannotKeepThemAndRamAllows) {
  const Graph graph = dense_network();
  CompileOptions options{.target = Target::kCortexM7,
                         .memory = MemoryModel{{64 << 10, 32, 4}, 400}};
  EXPECT_EQ(copying_layers(compile(graph, options)), 0);
  options.memory->cache.bytes = 4 << 10;
  const CompiledModel copying = compile(graph, options);
  EXPECT_EQ(copying_layers(copying), 2);
  options.ram_limit = least_ram(graph, options);
  const CompiledModel smallest = compile(graph, options);
  EXPECT_EQ(copying_layers(smallest), 0);
  EXPECT_GT(smallest.estimated_cycles, copying.estimated_cycles * 3 / 2);
}

// Kernels trust their weights, so such plans could make them write anywhere.
TEST(Misses, APlanThatWouldReadSpoiledWeightsIsRefused) {
  const CompiledModel model = compile(
      dense_network(), {.target = Target::kPortable, .stream_input = true, .memory = kTinyCache});
  const auto loads = [&](auto damage) {
    std::vector<uint8_t> bytes = model.plan;
    auto& header = *reinterpret_cast<nn::PlanHeader*>(bytes.data());
    const auto* layers = reinterpret_cast<const nn::Layer*>(&bytes[header.layers.offset]);
    const auto* views = reinterpret_cast<const nn::View*>(&bytes[header.views.offset]);
    EXPECT_EQ(layers[1].parameters.bytes, sizeof(nn::CopiedFilterParameters));
    nn::Buffer& copy =
        reinterpret_cast<nn::CopiedFilterParameters*>(&bytes[layers[1].parameters.offset])->weights;
    const std::span steps(reinterpret_cast<nn::Step*>(&bytes[header.steps.offset]),
                          header.steps.bytes / sizeof(nn::Step));
    header.arena_bytes += 1 << 16;
    damage(copy, layers[1], views, *std::ranges::find(steps, 1, &nn::Step::layer));
    header.checksum = nn::plan_checksum(bytes);
    nn::Plan plan;
    return nn::Plan::load(bytes, plan).ok();
  };
  EXPECT_TRUE(loads([](auto&...) {}));
  EXPECT_FALSE(loads([](auto& copy, auto&...) { copy.bytes -= 4; }));
  EXPECT_FALSE(loads([](auto& copy, auto&...) { copy.offset = 1 << 20; }));
  EXPECT_FALSE(loads([](auto& copy, auto&...) { copy.region = nn::Region::kPlan; }));
  EXPECT_FALSE(
      loads([](auto& copy, auto& layer, auto&...) { copy.offset = layer.scratch.offset; }));
  // The layer before it writes its input between two of its steps.
  EXPECT_FALSE(loads([](auto& copy, auto& layer, auto* views, auto&) {
    copy.offset = views[layer.input].buffer.offset;
  }));
  // No step makes the copy.
  EXPECT_FALSE(loads([](auto&, auto&, auto*, auto& step) { step.first_row = 1; }));
}

}  // namespace
}  // namespace ocelli
