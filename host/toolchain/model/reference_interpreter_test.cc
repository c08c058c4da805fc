#include "host/toolchain/model/reference_interpreter.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "host/testing/builder.h"
#include "host/testing/golden.h"
#include "host/testing/testing.h"
#include "host/toolchain/model/tflite.h"

namespace ocelli {
namespace {

using enum OpKind;
using Values = std::vector<int8_t>;

// Runs what `make` appends to an input of that shape and quantisation, holding 0, 1, 2 and so on.
template <typename Make>
Values run_on_ramp(const Shape& shape, Quantization quantization, Make make) {
  GraphBuilder builder;
  const Graph graph = builder.finish({make(builder, builder.input(shape, quantization))});
  std::vector<uint8_t> input(graph.tensors[0].bytes());
  std::iota(input.begin(), input.end(), 0);
  const std::vector<uint8_t> output = run_reference(graph, input);
  return {output.begin(), output.end()};
}

#define EXPECT_RAMP(shape, expression, ...)                                                  \
  EXPECT_EQ(run_on_ramp(Shape shape, {}, [](GraphBuilder& b, int x) { return expression; }), \
            (Values __VA_ARGS__))

TEST(Reference, MovesElements) {
  EXPECT_RAMP(({2, 3}), b.transpose(x, {1, 0}), {0, 3, 1, 4, 2, 5});
  EXPECT_RAMP(({2, 3}), b.split(x, 1, 3)[1], {1, 4});
  EXPECT_RAMP(({2, 3}), b.strided_slice(x, {1, -1}, {2, -4}, {1, -2}), {5, 3});
  EXPECT_RAMP(({2, 2}), b.concatenate({x, x}, -1), {0, 1, 0, 1, 2, 3, 2, 3});
  EXPECT_RAMP(({1, 2}), b.pad(x, {1, 0, 0, 1}, 9), {9, 9, 9, 0, 1, 9});
  EXPECT_RAMP(({1, 2, 4, 1}), b.space_to_depth(x, 2), {0, 1, 4, 5, 2, 3, 6, 7});
  EXPECT_RAMP(({1, 1, 2, 1}), b.resize_nearest(x, 1, 5), {0, 0, 0, 1, 1});
}

TEST(Reference, DoesArithmetic) {
  EXPECT_RAMP(({2, 2}), b.add(x, b.constant({2}, {10, 20}, {}), {}), {10, 21, 12, 23});
  EXPECT_RAMP(({2, 2}), b.mul(x, b.constant({2, 1}, {3, -2}, {}), {}), {0, 3, -4, -6});
  EXPECT_RAMP(({2, 3}), b.mean(x, {1}, {}), {1, 4});
  EXPECT_RAMP(({1, 1, 3, 1}), b.average_pool(x, {.filter_width = 2}), {1, 2, 2});
  EXPECT_RAMP(({1, 1, 3, 1}), b.max_pool(x, {.filter_width = 2}), {1, 2, 2});
  EXPECT_RAMP(({1, 1, 4, 1}), b.conv(x, {{1, 1, 2, 1}, {1, 10}, {1}, {5}}, {}, {.dilation_x = 2}),
              {15, 25, 36, 7});
  EXPECT_RAMP(({1, 1, 1, 2}), b.depthwise_conv(x, {{1, 1, 1, 4}, {1, 2, 3, 4}, {1}}, {}),
              {0, 0, 3, 4});
  EXPECT_RAMP(({2, 2}), b.fully_connected(x, {{1, 2}, {1, 10}, {1}}, {}), {10, 32});
}

TEST(Reference, StaysWithinOneStepOfTheRealFunctions) {
  static constexpr Quantization kInput{0.05F, 7};
  static constexpr Quantization kOutput{0.03F, -90};
  const auto expect_close = [](auto make, Quantization output, auto function) {
    const Values values = run_on_ramp({256}, kInput, make);
    for (int i = 0; i < 256; ++i) {
      const double real = function(kInput.scale * (static_cast<int8_t>(i) - kInput.zero_point));
      EXPECT_NEAR(values[i], std::clamp(real / output.scale + output.zero_point, -128.0, 127.0), 1)
          << i;
    }
  };
  expect_close([](GraphBuilder& b, int x) { return b.logistic(x); }, kProbabilities,
               [](double x) { return 1 / (1 + std::exp(-x)); });
  expect_close(
      [](GraphBuilder& b, int x) {
        return b.apply({kHardSwish, {x}}, kOutput);
      },
      kOutput, [](double x) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; });
  expect_close(
      [](GraphBuilder& b, int x) {
        return b.apply({kLeakyRelu, {x}, {}, {}, LeakyReluOptions{0.1F}}, kOutput);
      },
      kOutput, [](double x) { return std::max(x, x / 10); });
  // The largest element is 6, and the exponentials are a geometric series.
  expect_close([](GraphBuilder& b, int x) { return b.softmax(x, 4); }, kProbabilities,
               [](double x) { return std::exp(4 * (x - 6)) * (1 - std::exp(-4 * kInput.scale)); });
}

TEST(Reference, GivesZerosForASoftmaxOverThousandsOfEquals) {
  EXPECT_EQ(run_on_ramp({9000}, {1e-6F, 0}, [](GraphBuilder& b, int x) { return b.softmax(x); }),
            Values(9000, -128));
}

TEST(Reference, QuantisesTiesAndNonsense) {
  GraphBuilder builder;
  const Graph graph = builder.finish({builder.quantize(
      builder.input({6}, {}, ElementType::kFloat32), {2, 100}, ElementType::kUint8)});
  const float values[] = {1, -3, 1e30F, -INFINITY, NAN, 0.99999994F};
  std::vector<uint8_t> input(sizeof values);
  std::memcpy(input.data(), values, sizeof values);
  EXPECT_EQ(run_reference(graph, input), (std::vector<uint8_t>{101, 98, 255, 0, 100, 100}));
  EXPECT_ERROR(run_reference(graph, {input.data(), 6}), "takes 24 bytes of input, not 6");
}

TEST(Reference, GivesTheGoldenBytes) {
  SKIP_WITHOUT_SHARED();
  for (const testing::GoldenModel& model : testing::golden_models()) {
    const Graph graph = read_tflite(write_tflite(load_model(model.path)));
    for (size_t i = 0; i < model.inputs.size(); ++i) {
      EXPECT_TRUE(run_reference(graph, model.inputs[i]) == model.outputs[i]) << model.name << i;
    }
  }
}

}  // namespace
}  // namespace ocelli
