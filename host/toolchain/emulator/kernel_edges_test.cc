// What the small random layers of inference_test.cc seldom reach in the Helium, PIE and
// portable kernels: several runs and slices, the limits of their short cuts, and inputs next to a
// tie.
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "host/testing/random_graph.h"
#include "host/testing/random_layers.h"
#include "host/toolchain/compiler/bytes.h"
#include "host/toolchain/emulator/inference.h"
#include "host/toolchain/model/reference_interpreter.h"

namespace ocelli {
namespace {

class KernelEdges : public ::testing::TestWithParam<Target> {
 protected:
  void add(Graph graph, std::vector<uint8_t> input) {
    jobs_.push_back({compile(graph, {.target = GetParam()}), std::move(input)});
    graphs_.push_back(std::move(graph));
  }

  void expect_reference_bytes() {
    const std::vector<Emulated> results = emulate(GetParam(), jobs_);
    for (size_t i = 0; i < results.size(); ++i) {
      ASSERT_TRUE(results[i].output == run_reference(graphs_[i], jobs_[i].input))
          << "job " << i << "\n"
          << testing::describe(graphs_[i]);
      ASSERT_LE(results[i].ram_bytes, jobs_[i].model.ram_bytes);
    }
  }

 private:
  std::vector<Graph> graphs_;
  std::vector<Job> jobs_;
};

TEST_P(KernelEdges, WideAndDeepLayers) {
  for (uint32_t seed = 0; seed < 120; ++seed) {
    testing::RandomLayers random(seed);
    const bool depthwise = seed % 2 == 0;
    const int width = random.between(1, seed % 4 < 2 ? 130 : 8);
    const int channels = random.between(1, (depthwise ? 1200 : 4000) / (width + 12));
    const auto size = [&] { return depthwise ? random.between(1, seed % 8 == 0 ? 18 : 8) : 1; };
    const int x =
        random.builder().input({1, random.between(1, 6), width, channels}, random.quantization());
    const int outputs = depthwise ? channels : random.between(1, 70);
    const int height = size();
    const int y = random.filter(depthwise ? OpKind::kDepthwiseConv : OpKind::kConv, x, outputs,
                                height, size(),
                                {.stride_y = random.between(1, 2),
                                 .stride_x = random.pick({1, 1, 2, 3}),
                                 .dilation_x = random.pick({1, 1, 1, 2})});
    const Graph graph = random.builder().finish({y});
    add(graph, testing::random_input(graph, seed));
  }
  expect_reference_bytes();
}

// Each channel's accumulator takes 256 consecutive values, with a tie in the middle.
TEST_P(KernelEdges, TiesAtEveryShift) {
  constexpr int kChannels = 21;
  std::vector<uint8_t> input(256);
  std::iota(input.begin(), input.end(), 0);
  for (int shift = -2; shift <= 23; ++shift) {
    for (const int zero_point : {-128, -127, 0, 127}) {
      testing::RandomLayers random(shift * 256 + zero_point);
      QuantizedFilter filter{{kChannels, 1, 1, 1}, std::vector<int8_t>(kChannels, 1)};
      for (int c = 0; c < kChannels; ++c) {
        const int fraction = c % 3 == 0 ? 1 << 23 : random.between(1 << 23, (1 << 24) - 1);
        filter.scales.push_back(std::ldexp(static_cast<float>(fraction), -24 - shift));
        const int level = c == 0 ? -128 : c == 1 ? 126 : random.between(-128, 126);
        const double tie = (level - zero_point + 0.5) / filter.scales.back();
        filter.bias.push_back(static_cast<int32_t>(std::clamp(tie, -2e9, 2e9)));
      }
      GraphBuilder& builder = random.builder();
      const int x = builder.input({1, 1, 256, 1}, {1, 0});
      add(builder.finish({builder.conv(x, filter, {1, zero_point})}), input);
    }
  }
  expect_reference_bytes();
}

TEST_P(KernelEdges, FloatsAtAndBesideEveryTie) {
  for (uint32_t seed = 0; seed < 40; ++seed) {
    testing::RandomLayers random(seed);
    const auto fraction =
        static_cast<float>(seed % 4 == 0 ? (1 << 24) - 1 - static_cast<int>(seed / 8)
                                         : random.between(1 << 23, 1 << 24));
    const float scale = std::ldexp(fraction, random.between(-100, 50));
    std::vector<float> values{NAN, -NAN, INFINITY, -INFINITY, 3e38F, -3e38F, 1e-42F, -0.F};
    for (int level = -256; level < 256; ++level) {
      const float tie = (static_cast<float>(level) + 0.5F) * scale;
      values.insert(values.end(),
                    {tie, std::nextafter(tie, -INFINITY), std::nextafter(tie, INFINITY)});
    }
    GraphBuilder& builder = random.builder();
    const int x = builder.input({1, static_cast<int>(values.size())}, {}, ElementType::kFloat32);
    std::vector<uint8_t> input;
    compiler::append_all(input, values);
    add(builder.finish({builder.quantize(x, {scale, random.between(-128, 127)})}), input);
  }
  expect_reference_bytes();
}

TEST_P(KernelEdges, SumsAndProductsOfEveryPair) {
  std::vector<uint8_t> input(2 << 16);
  for (int i = 0; i < 1 << 16; ++i) input[i] = i, input[i + (1 << 16)] = i >> 8;
  for (uint32_t seed = 0; seed < 48; ++seed) {
    testing::RandomLayers random(seed);
    const auto scale = [&](int bits) {
      return std::ldexp(static_cast<float>(random.between(1 << 20, 1 << 21)), bits - 20);
    };
    const auto zero_point = [&] { return random.pick({-128, 127, random.between(-128, 127)}); };
    GraphBuilder& builder = random.builder();
    const int a = builder.input({1, 16, 64, 64}, {scale(0), zero_point()});
    const int b = builder.input({1, 16, 64, 64}, {scale(random.between(-3, 1)), zero_point()});
    const int y = seed % 4 == 0 ? builder.mul(a, b, {scale(random.between(2, 11)), zero_point()})
                                : builder.add(a, b, {scale(random.between(-1, 2)), zero_point()});
    add(builder.finish({y}), input);
  }
  expect_reference_bytes();
}

TEST_P(KernelEdges, LongTables) {
  for (const int length : {95, 96, 104, 127, 1000}) {
    testing::RandomLayers random(length);
    GraphBuilder& builder = random.builder();
    const int x = builder.input({1, 1, length, 1}, random.quantization());
    const Graph graph = builder.finish({builder.logistic(x)});
    add(graph, testing::random_input(graph, length));
  }
  expect_reference_bytes();
}

INSTANTIATE_TEST_SUITE_P(On, KernelEdges,
                         ::testing::Values(Target::kCortexM55, Target::kPortable,
                                           Target::kEsp32S3));

}  // namespace
}  // namespace ocelli
