// What users stored with a release opens whole; see host/testing/released/README.md.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "host/base/file.h"
#include "host/testing/fleet/site.h"
#include "host/testing/testing.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using ::testing::HasSubstr;

class Released010 : public ::testing::Test {
 protected:
  Released010() {
    fs::copy(testing::source_path("host/testing/released/0.1.0"), site_.folder.path(),
             fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  }

  testing::ShellResult run(const std::string& script) const {
    testing::ShellResult result = testing::run_shell(site_.folder.path(), script);
    EXPECT_TRUE(result.succeeded) << script << '\n' << result.errors;
    return result;
  }

  const fleet::Site site_;
};

TEST_F(Released010, ModelsDetectEvaluateAndExport) {
  for (const auto& [model, objects] : {std::pair{"trained", 2U}, std::pair{"imported", 4U}}) {
    const json frame =
        json::parse(run(fmt::format("ocelli detect {}.tflite set/images/0.png --json", model)).out);
    ASSERT_EQ(frame["detections"].size(), objects);
    EXPECT_EQ(frame["detections"][0]["label"], "red");
    EXPECT_NEAR(frame["detections"][0]["score"], 0.5443, 1e-4);
    EXPECT_NEAR(frame["detections"][0]["box"][0], 39.81, 0.01);

    const json scores =
        json::parse(run(fmt::format("ocelli eval {}.tflite set --split all --json", model)).out);
    EXPECT_NEAR(scores["classes"]["red"]["ap"], 0.945, 0.001);
    run(fmt::format("ocelli export {0}.tflite --board stm32l4r5 -o {0}", model));
  }
}

TEST_F(Released010, ModelsServeAsWeights) {
  for (const char* model : {"trained", "imported"}) {
    run(fmt::format("ocelli train set -o from-{0}.tflite --weights {0}.tflite --size 64 --epochs 1",
                    model));
    const json scores = json::parse(
        run(fmt::format("ocelli eval from-{}.tflite set --split all --json", model)).out);
    EXPECT_GT(scores["classes"]["red"]["ap"], 0.5);  // one epoch from scratch gives nothing
  }
}

TEST_F(Released010, AnInterruptedRunGoesOnWithTheSameCommandOrWithResume) {
  run("cp -a resumed.tflite.training again.tflite.training");
  for (const char* options : {"-o resumed.tflite --weights trained.tflite --size 64 --epochs 80",
                              "-o again.tflite --resume"}) {
    EXPECT_THAT(run(fmt::format("ocelli train set {}", options)).errors,
                HasSubstr("resuming after epoch 9"));
  }
  EXPECT_THAT(run("ocelli detect resumed.tflite set/images/0.png --score 0.3").out,
              HasSubstr("red"));
}

TEST_F(Released010, CalibrationGivesThePairFromTheFirstFrame) {
  for (const char* camera : {"cam1", "cam2"}) {
    write_file(site_.folder / camera / "det/det.txt", "1,-1,100,200,30,80,0.9\n");
    write_file(site_.folder / camera / "seqinfo.ini",
               "[Sequence]\nframeRate=5\nimWidth=768\nimHeight=576\n");
  }
  const json fused =
      json::parse(run("ocelli fuse cam1 cam2 -o out --state calibration --json").out);
  for (const int camera : {0, 1}) {
    const json& peer = fused["cameras"][camera]["peers"][0];
    EXPECT_EQ(peer["calibrated"], true);
    EXPECT_NEAR(peer["homography"][0], -1, 0.01);
    EXPECT_NEAR(peer["homography"][2], 768, 1);
  }
}

TEST_F(Released010, NodesStartCalibratedBesideANewKey) {
  // Each runs alone, so it cannot have learned its peer again.
  run(fmt::format("sed -i 's/:5011/:{}/; s/:5012/:{}/' left.toml right.toml",
                  fleet::free_port(SOCK_DGRAM), fleet::free_port(SOCK_DGRAM)));
  EXPECT_TRUE(site_.run({"node", "left.toml"})->says("node 2 overlaps this view"));
  EXPECT_TRUE(site_.run({"node", "right.toml"})->says("node 1 overlaps this view"));
}

TEST_F(Released010, ARecordingReplaysEveryFrame) {
  const json end = json::parse(
      run("set -o pipefail; ocelli hub --replay fleet.run --no-page --json | tail -1").out);
  EXPECT_EQ(end["cameras"][0]["name"], "Left");
  for (const int camera : {0, 1}) EXPECT_EQ(end["cameras"][camera]["coverage"]["frames"], 40);
  EXPECT_EQ(end["places"][0]["name"], "Road");
  EXPECT_EQ(end["places"][0]["in"], 9);
}

}  // namespace
}  // namespace ocelli
