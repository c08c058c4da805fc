#include "host/toolchain/compiler/linear_sum.h"

#include <gtest/gtest.h>

#include "host/testing/random_layers.h"
#include "host/toolchain/model/parameters.h"

namespace ocelli::compiler {
namespace {

TEST(LinearSum, IsUsuallyFoundAndThenExactForEveryPair) {
  constexpr int kTrials = 200;
  int found = 0;
  for (uint32_t seed = 0; seed < kTrials; ++seed) {
    testing::RandomLayers random(seed);
    const auto near_one = [&] {
      return Quantization{random.between(50'000, 150'000) * 1e-6F, random.between(-128, 127)};
    };
    GraphBuilder& builder = random.builder();
    const int a = builder.input({1}, near_one()), b = builder.input({1}, near_one());
    const Graph graph = builder.finish({builder.add(a, b, near_one())});
    const reference::AddParameters add = add_parameters(graph, graph.ops[0]);
    const std::optional<nn::LinearSum> sum = fit_linear_sum(add);
    if (!sum) continue;
    ++found;
    for (int pair = 0; pair < 1 << 16; ++pair) {
      const auto x = static_cast<int8_t>(pair), y = static_cast<int8_t>(pair >> 8);
      ASSERT_EQ(std::clamp(sum->unsaturated(x, y), -128, 127), reference::add(add, x, y)) << seed;
    }
  }
  EXPECT_GT(found, kTrials * 9 / 10);
}

}  // namespace
}  // namespace ocelli::compiler
