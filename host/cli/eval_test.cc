// `data`, `eval` and `occlusion` as a user calls them, with a network that finds bright squares.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <random>

#include "host/base/file.h"
#include "host/base/process.h"
#include "host/detect/description.h"
#include "host/media/drawing.h"
#include "host/testing/testing.h"
#include "host/toolchain/model/tflite.h"
#include "host/train/dequantise.h"

namespace ocelli {
namespace {

constexpr int kCell = 8, kCells = 3, kFrames = 80;

// The paper's head in little: each cell's objectness is its brightness.
Graph square_finder() {
  train::Network network{kCell * kCells, kCell * kCells};
  train::NetworkBuilder builder(network);
  const auto fill = [&](int layer, float weight) {
    std::ranges::fill(network.layers[layer].weights, weight);
    network.layers[layer].padding = 0;
    return layer;
  };
  const int cells =
      fill(builder.conv(0, 2, Activation::kRelu, kCell, kCell), 1.0F / (3 * kCell * kCell));
  const int mixed = fill(builder.conv(builder.concat(cells, cells), 8, Activation::kRelu), 0.25F);
  network.outputs = {fill(builder.prediction(mixed, {0, 0, 0, 0, -4, 0}), 0)};
  std::fill_n(&network.layers.back().weights[4 * 8], 8, 1);

  std::vector<train::Range> ranges(network.layers.size(), {0, 1});
  ranges.front() = {-1, 1};
  ranges.back() = {-5, 5};
  Graph model = train::quantise(network, choose_quantisation(network, ranges), false);
  write_description({HeadKind::kYoloV2, {"Square"}, {{1, 1}}, train::network_preprocessing()},
                    model);
  return model;
}

class LabelCommands : public ::testing::Test {
 protected:
  // Two cameras face each other across one square, so each sees it mirrored.
  LabelCommands() {
    write_file(folder_ / "m.tflite", write_tflite(square_finder()));
    for (const bool mirrored : {false, true}) {
      const std::filesystem::path camera = folder_ / "set" / (mirrored ? "b" : "a");
      std::mt19937 random(1);
      std::string rows;
      for (int frame = 1; frame <= kFrames; ++frame) {
        const float column = random() % kCells, y = random() % kCells * 32;
        const float x = (mirrored ? kCells - 1 - column : column) * 32;
        Image image(96, 96);
        fill_box(image, {x, y, x + 32, y + 32}, kWhite);
        write_image(camera / fmt::format("img1/{:06}.png", frame), image);
        rows += fmt::format("{},1,{},{},32,32,1,1,1\n", frame, x, y);
      }
      write_file(camera / "seqinfo.ini", "imWidth=96\nimHeight=96\n");
      write_file(camera / "gt/gt.txt", rows);
      write_file(camera / "gt/labels.txt", "square\n");
    }
  }

  ProcessResult run(std::vector<std::string> words) {
    words.insert(words.begin(), testing::program_path());
    return run_process(words, folder_.path(), 600);
  }

  nlohmann::json report(std::vector<std::string> words) {
    words.emplace_back("--json");
    const ProcessResult result = run(words);
    EXPECT_EQ(result.end, ProcessResult::End::kSucceeded) << result.text;
    const size_t first = result.text.find('{');
    return nlohmann::json::parse(result.text.substr(first, result.text.rfind('}') + 1 - first));
  }

  const TemporaryFolder folder_;
};

TEST_F(LabelCommands, DataCountsDrawsAndFailsOnDamage) {
  const nlohmann::json json = report({"data", "set", "--draw", "drawn", "--samples", "2"});
  EXPECT_EQ(json["images"], 2 * kFrames);
  EXPECT_EQ(json["boxes"], 2 * kFrames);
  EXPECT_EQ(json["classes"], (nlohmann::json{{"square", 2 * kFrames}}));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_ / "drawn"), {}), 2);
  write_file(folder_ / "set/b/gt/gt.txt", "1,1,oops");
  EXPECT_NE(run({"data", "set"}).end, ProcessResult::End::kSucceeded);
}

TEST_F(LabelCommands, EvalScoresWithAnyNumberOfThreads) {
  const nlohmann::json json =
      report({"eval", "m.tflite", "set", "--threads", "3", "--save", "run.json"});
  EXPECT_EQ(json["images"], 2 * kFrames);
  EXPECT_EQ(json["map"], 1);
  EXPECT_EQ(json["f1"], 1);
  EXPECT_EQ(json["count_error"], 0);
  EXPECT_TRUE(std::filesystem::exists(folder_ / "m-eval.html"));
  EXPECT_EQ(json, report({"eval", "m.tflite", "set", "--threads", "1"}));
  EXPECT_EQ(nlohmann::json::parse(read_file(folder_ / "run.json"))["annotations"].size(),
            2U * kFrames);
  EXPECT_NE(run({"data", "run.json"}).end, ProcessResult::End::kSucceeded);
  EXPECT_EQ(report({"eval", "m.tflite", "set", "--score", "1"})["count_error"], 1);
}

TEST_F(LabelCommands, OnlyAlignedFeaturesFindWhatAMirroredPeerSees) {
  if (!std::filesystem::exists(testing::program_path().replace_filename("ocelli-train"))) {
    GTEST_SKIP() << "skipped: built without Torch";
  }
  const nlohmann::json json =
      report({"occlusion", "m.tflite", "set", "--rates", "1,100", "--features"});
  const nlohmann::json& row = json["two_views"][3];
  ASSERT_EQ(row["rates"][row["view"].get<int>() - 1], 100);
  const auto map = [&](const char* method) { return row["methods"][method]["map"].get<double>(); };
  EXPECT_LT(map("one_view"), 0.3);
  EXPECT_LT(map("features_alone"), 0.3);
  EXPECT_LT(map("wbf"), 0.5);
  EXPECT_LT(map("features"), 0.6);
  EXPECT_GT(map("features_aligned"), 0.9);
}

}  // namespace
}  // namespace ocelli
