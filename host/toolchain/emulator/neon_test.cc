// The NEON kernels are held to the reference under qemu-user, on the Raspberry Pi 3's processor.
#include <gtest/gtest.h>

#include "host/base/file.h"
#include "host/base/process.h"
#include "host/testing/golden.h"
#include "host/testing/random_graph.h"
#include "host/testing/testing.h"
#include "host/toolchain/compiler/bytes.h"
#include "host/toolchain/compiler/compiler.h"
#include "host/toolchain/model/operators.h"
#include "host/toolchain/model/reference_interpreter.h"
#include "host/toolchain/model/tflite.h"

namespace ocelli {
namespace {

class Neon : public ::testing::Test {
 protected:
  void add(const Graph& graph, const std::vector<uint8_t>& input, std::vector<uint8_t> expected,
           std::string name, bool tight = false) {
    CompileOptions options{.kernels = nn::KernelSetId::kNeon};
    if (tight) options.ram_limit = least_ram(graph, options);
    const CompiledModel model = compile(graph, options);
    compiler::append(jobs_, static_cast<uint32_t>(model.plan.size()));
    compiler::append_all(jobs_, model.plan);
    compiler::append_all(jobs_, input);
    expected_.emplace_back(std::move(name), std::move(expected));
  }

  void add_random(const Graph& graph, uint32_t seed, bool tight = false) {
    const std::vector<uint8_t> input = testing::random_input(graph, seed);
    add(graph, input, run_reference(graph, input),
        "seed " + std::to_string(seed) + "\n" + testing::describe(graph), tight);
  }

  void expect_outputs() {
    const TemporaryFolder folder;
    write_file(folder.path() / "jobs", jobs_);
    const auto program = testing::program_path().parent_path() / "boards/aarch64/infer";
    const ProcessResult result = run_process(
        {"qemu-aarch64", "-cpu", "cortex-a53", program, "jobs", "outputs"}, folder.path(), 120);
    ASSERT_EQ(result.end, ProcessResult::End::kSucceeded) << result.text;
    const std::vector<uint8_t> outputs = read_file(folder.path() / "outputs");
    std::span rest(outputs);
    for (const auto& [name, bytes] : expected_) {
      ASSERT_TRUE(bytes.size() <= rest.size() &&
                  std::ranges::equal(bytes, rest.first(bytes.size())))
          << name;
      rest = rest.subspan(bytes.size());
    }
  }

 private:
  compiler::Bytes jobs_;
  std::vector<std::pair<std::string, std::vector<uint8_t>>> expected_;
};

TEST_F(Neon, MatchesTheReferenceOnEveryOperator) {
  for (const OpTraits& op : all_operators()) {
    for (uint32_t seed = 0; seed < (has_weights(op.kind) ? 300 : 30); ++seed) {
      add_random(testing::random_layer(op.kind, seed), seed);
    }
  }
  expect_outputs();
}

TEST_F(Neon, MatchesTheReferenceOnNetworks) {
  for (uint32_t seed = 0; seed < 80; ++seed) {
    add_random(testing::random_network(seed), seed, seed % 2 == 0);
  }
  expect_outputs();
}

TEST_F(Neon, GivesTheGoldenBytes) {
  SKIP_WITHOUT_SHARED();
  for (const testing::GoldenModel& model : testing::golden_models()) {
    add(load_model(model.path), model.inputs.back(), model.outputs.back(), model.name);
  }
  expect_outputs();
}

}  // namespace
}  // namespace ocelli
