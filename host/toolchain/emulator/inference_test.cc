// Holds the firmware of every target to the reference interpreter, and to the RAM that it promises.
#include "host/toolchain/emulator/inference.h"

#include "host/base/file.h"
#include "host/base/process.h"
#include "host/testing/golden.h"
#include "host/testing/random_graph.h"
#include "host/testing/testing.h"
#include "host/toolchain/compiler/fit.h"
#include "host/toolchain/model/operators.h"
#include "host/toolchain/model/reference_interpreter.h"
#include "host/toolchain/model/tflite.h"

namespace ocelli {
namespace {

using enum Target;

class Firmware : public ::testing::TestWithParam<Target> {
 protected:
  void add(Job job, std::vector<uint8_t> expected, std::string name) {
    jobs_.push_back(std::move(job));
    expected_.push_back(std::move(expected));
    names_.push_back(std::move(name));
  }

  void add(const Graph& graph, uint32_t seed, const CompileOptions& options) {
    const std::vector<uint8_t> input = testing::random_input(graph, seed);
    add({compile(graph, options), input}, run_reference(graph, input),
        "seed " + std::to_string(seed) + "\n" + testing::describe(graph));
  }

  void check() {
    std::vector<Emulated> results;
    const std::string error = testing::error_of([&] { results = emulate(GetParam(), jobs_); });
    ASSERT_EQ(error, "") << (error.starts_with("job ") ? names_[std::stoi(error.substr(4))] : "");
    for (size_t i = 0; i < results.size(); ++i) {
      ASSERT_TRUE(results[i].output == expected_[i]) << names_[i];
      ASSERT_LE(results[i].ram_bytes, jobs_[i].model.ram_bytes)
          << "with a stack of " << results[i].stack_bytes << ": " << names_[i];
    }
  }

 private:
  std::vector<Job> jobs_;
  std::vector<std::vector<uint8_t>> expected_;
  std::vector<std::string> names_;
};

TEST_P(Firmware, MatchesTheReferenceOnEveryOperator) {
  for (const OpTraits& op : all_operators()) {
    for (uint32_t seed = 0; seed < (has_weights(op.kind) ? 400 : 30); ++seed) {
      add(testing::random_layer(op.kind, seed), seed, {.target = GetParam()});
    }
  }
  check();
}

TEST_P(Firmware, MatchesTheReferenceHoweverANetworkIsLaidOut) {
  for (uint32_t seed = 0; seed < 120; ++seed) {
    const Graph graph = testing::random_network(seed);
    add(graph, seed, {.target = GetParam()});
    CompileOptions tight{
        .target = GetParam(), .fast_bytes = seed % 3 * 1500, .stream_input = seed % 2 == 0};
    tight.ram_limit = least_ram(graph, tight);
    add(graph, seed, tight);
  }
  check();
}

// Emulation is slow, so large models get one of their three inputs, and another on each target.
TEST_P(Firmware, GivesTheGoldenBytes) {
  SKIP_WITHOUT_SHARED();
  for (const testing::GoldenModel& golden : testing::golden_models()) {
    const CompiledModel model = compile(load_model(golden.path), {.target = GetParam()});
    for (size_t i = 0; i < golden.inputs.size(); ++i) {
      if (model.macs > 10'000'000 && i != static_cast<size_t>(GetParam()) % 3) continue;
      add({model, golden.inputs[i]}, golden.outputs[i], golden.name + " " + std::to_string(i));
    }
  }
  check();
}

TEST_P(Firmware, StaysWithinTheCodeSizeThatBoardsAllowFor) {
  EXPECT_LE(firmware_code_bytes("infer", GetParam()), kMaxEngineCodeBytes);
}

INSTANTIATE_TEST_SUITE_P(On, Firmware,
                         ::testing::Values(kCortexM4, kCortexM7, kCortexM55, kPortable, kEsp32S3),
                         [](const auto& test) {
                           const std::string_view name = target_name(test.param);
                           return std::string(name.substr(name.find('-') + 1));
                         });

Job small_job() {
  const Graph graph = testing::random_network(3);
  return {compile(graph, {.target = kCortexM4}), testing::random_input(graph, 0)};
}

TEST(Inference, CountsLayersThatAddUpToTheWhole) {
  const Profile counted = profile(kCortexM4, small_job());
  Cost layers, functions;
  for (const Cost layer : counted.layers) layers += layer;
  for (const FunctionCost& function : counted.functions) functions += function.cost;
  EXPECT_GT(counted.whole.cost.cycles, 1000);
  EXPECT_EQ(functions.cycles, counted.whole.cost.cycles);
  EXPECT_NEAR(layers.cycles, counted.whole.cost.cycles, 100 + 40 * counted.steps);
}

TEST(Inference, NamesTheJobThatFails) {
  std::vector<Job> jobs(5, small_job());
  jobs[3].model.plan[100] ^= 1;
  EXPECT_ERROR(emulate(kCortexM4, jobs),
               "job 3: the cortex-m4 firmware failed: the plan is corrupt");
}

TEST(Inference, KeepsFirmwareThatChecksItself) {
  const Job job = small_job();
  const TemporaryFolder folder;
  const auto run = [&](std::span<const uint8_t> expected) {
    write_file(folder / "kept.elf", standalone_firmware(kCortexM4, job, expected));
    return run_process({"qemu-system-arm", "-M", "mps2-an386", "-nographic", "-semihosting",
                        "-kernel", "kept.elf"},
                       folder.path(), 60)
        .end;
  };
  std::vector<uint8_t> output = emulate(kCortexM4, job).output;
  EXPECT_EQ(run(output), ProcessResult::End::kSucceeded);
  output.back() ^= 1;
  EXPECT_EQ(run(output), ProcessResult::End::kFailed);
  EXPECT_FALSE(std::filesystem::exists(folder / "output.bin"));
}

}  // namespace
}  // namespace ocelli
