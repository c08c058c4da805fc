// The commands that take these options, as a user calls them.
#include <nlohmann/json.hpp>

#include "host/base/file.h"
#include "host/base/process.h"
#include "host/testing/random_graph.h"
#include "host/testing/testing.h"
#include "host/toolchain/model/reference_interpreter.h"
#include "host/toolchain/model/tflite.h"

namespace ocelli {
namespace {

using Words = std::vector<std::string>;

class EngineCommands : public ::testing::Test {
 protected:
  EngineCommands() {
    write_file(folder_ / "a, b.tflite", write_tflite(graph_));
    write_file(folder_ / "in.bin", testing::random_input(graph_, 0));
  }

  std::string run(const std::string& command, const Words& options, bool succeeds = true) {
    Words words{testing::program_path(), command, "a, b.tflite"};
    words.insert(words.end(), options.begin(), options.end());
    const ProcessResult result = run_process(words, folder_.path(), 60);
    EXPECT_EQ(result.end == ProcessResult::End::kSucceeded, succeeds) << result.text;
    return result.text;
  }

  nlohmann::json report(const std::string& command, Words options) {
    options.emplace_back("--json");
    return nlohmann::json::parse(run(command, options));
  }

  void expect_refusal(const std::string& command, const Words& options, const char* cause) {
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, cause, run(command, options, false));
  }

  const Graph graph_ = testing::random_network(0);
  const TemporaryFolder folder_;
};

TEST(BoardCommands, AgreeOnRamAndTime) {
  const TemporaryFolder folder;
  for (const char* board : {"openmv-h7-plus", "spresense", "xiao-esp32s3-sense"}) {
    const auto report = [&](const std::string& command) {
      const auto result = testing::run_shell(
          folder.path(), "ocelli " + command + " person --json --board " + board);
      EXPECT_TRUE(result.succeeded) << result.errors;
      return nlohmann::json::parse(result.out);
    };
    const auto inspected = report("inspect"), measured = report("bench"),
               exported = report(std::string("export -o ") + board);
    for (const auto& other : {measured, exported, report("compile -o person.plan")}) {
      EXPECT_EQ(other["ram_bytes"], inspected["ram_bytes"]) << board;
    }
    EXPECT_EQ(exported["milliseconds"], inspected["milliseconds"]);
    const double milliseconds = measured["milliseconds"];
    EXPECT_DOUBLE_EQ(milliseconds * 1000 * measured["megahertz"].get<int>(), measured["cycles"]);
    EXPECT_DOUBLE_EQ(1000 / milliseconds, measured["frames_per_second"]);
    EXPECT_NEAR(inspected["milliseconds"].get<double>() / milliseconds, 1, 0.1) << board;
  }
}

TEST_F(EngineCommands, InferGivesTheSameBytesOnEveryPath) {
  const std::vector<uint8_t> expected = run_reference(graph_, read_file(folder_ / "in.bin"));
  for (Words options :
       {Words{}, Words{"--kernels", "reference"}, Words{"--kernels", "portable", "--stream-input"},
        Words{"--on", "cortex-m4", "--kernels", "portable"},
        Words{"--on", "Cortex-M7", "--fast-ram", "2K"},
        Words{"--on", "cortex-m55", "--ram", "1M"}}) {
    std::filesystem::remove(folder_ / "out.bin");
    options.insert(options.end(), {"in.bin", "-o", "out.bin"});
    run("infer", options);
    EXPECT_TRUE(read_file(folder_ / "out.bin") == expected) << options[1];
  }
}

TEST_F(EngineCommands, AgreeOnSizes) {
  const nlohmann::json promised = report("inspect", {"--on", "cortex-m4"});
  const nlohmann::json measured =
      report("bench", {"--on", "cortex-m4", "--keep-firmware", "a.elf"});
  run("compile", {"--on", "cortex-m4", "-o", "a.plan"});
  EXPECT_EQ(promised["macs"], macs(graph_));
  EXPECT_EQ(promised["flash_bytes"], std::filesystem::file_size(folder_ / "a.plan"));
  EXPECT_EQ(promised["ram_bytes"], measured["ram_bytes"]);
  EXPECT_GE(promised["ram_bytes"], measured["measured_ram_bytes"]);
  EXPECT_GT(measured["cycles"], measured["instructions"]);
  EXPECT_GT(std::filesystem::file_size(folder_ / "a.elf"), promised["flash_bytes"]);
  EXPECT_GT(report("bench", {"--seconds", "0"})["milliseconds"], 0);
  EXPECT_EQ(report("inspect", {"--board", "openmv-h7"})["fits"], true);
}

TEST_F(EngineCommands, RefuseWithTheCauseAndWriteNothing) {
  write_file(folder_ / "short.bin", "12345");
  expect_refusal("infer", {"short.bin", "-o", "out.bin"}, "has 5 bytes, but the model takes");
  expect_refusal("infer", {"in.bin", "-o", "out.bin", "--ram", "100"}, "needs at least");
  expect_refusal("infer", {"in.bin", "-o", "./a, b.tflite"}, "would overwrite an input");
  expect_refusal("bench", {"--keep-firmware", "out.bin"}, "add --on cortex-m4");
  expect_refusal("inspect", {"--board", "uno"}, "the boards are");
  expect_refusal("inspect", {"--ram", "-5"}, "--ram");
  EXPECT_FALSE(std::filesystem::exists(folder_ / "out.bin"));
}

}  // namespace
}  // namespace ocelli
