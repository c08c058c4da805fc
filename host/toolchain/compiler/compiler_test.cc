// Every kernel set that this processor runs is held to the reference interpreter.
#include "host/toolchain/compiler/compiler.h"

#include <gtest/gtest.h>

#include "core/nn/kernels/kernel_set.h"
#include "host/testing/golden.h"
#include "host/testing/random_graph.h"
#include "host/testing/testing.h"
#include "host/toolchain/compiler/session.h"
#include "host/toolchain/model/operators.h"
#include "host/toolchain/model/reference_interpreter.h"
#include "host/toolchain/model/tflite.h"

namespace ocelli {
namespace {

using enum nn::KernelSetId;

class Kernels : public ::testing::TestWithParam<nn::KernelSetId> {
 protected:
  void SetUp() override {
    if (nn::find_kernels(GetParam()) == nullptr) GTEST_SKIP() << "skipped: not on this processor";
  }

  static void expect_reference_bytes(const Graph& graph, uint32_t seed, CompileOptions options) {
    options.kernels = GetParam();
    const std::vector<uint8_t> input = testing::random_input(graph, seed);
    std::vector<uint8_t> output;
    const std::string error =
        testing::error_of([&] { output = Session(compile(graph, options)).infer(input); });
    ASSERT_TRUE(output == run_reference(graph, input)) << error << " seed " << seed << "\n"
                                                       << testing::describe(graph);
  }
};

TEST_P(Kernels, MatchTheReferenceOnEveryOperator) {
  for (const OpTraits& op : all_operators()) {
    for (uint32_t seed = 0; seed < (has_weights(op.kind) ? 400 : 60) && !HasFailure(); ++seed) {
      expect_reference_bytes(testing::random_layer(op.kind, seed), seed, {});
    }
  }
}

TEST_P(Kernels, MatchTheReferenceHoweverANetworkIsLaidOut) {
  for (uint32_t seed = 0; seed < 150 && !HasFailure(); ++seed) {
    const Graph graph = testing::random_network(seed);
    expect_reference_bytes(graph, seed, {});
    CompileOptions tight{.fast_bytes = seed % 3 * 1500, .stream_input = seed % 2 == 0};
    tight.kernels = GetParam();
    tight.ram_limit = least_ram(graph, tight);
    expect_reference_bytes(graph, seed, tight);
  }
}

TEST_P(Kernels, GiveTheGoldenBytes) {
  SKIP_WITHOUT_SHARED();
  for (const testing::GoldenModel& model : testing::golden_models()) {
    Session session(compile(load_model(model.path), {.kernels = GetParam()}));
    for (size_t i = 0; i < model.inputs.size(); ++i) {
      EXPECT_TRUE(session.infer(model.inputs[i]) == model.outputs[i]) << model.name << " " << i;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Host, Kernels, ::testing::Values(kPortable, kNeon, kAvx2, kAvx512));

}  // namespace
}  // namespace ocelli
