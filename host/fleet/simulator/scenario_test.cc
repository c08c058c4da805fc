#include "host/fleet/simulator/scenario.h"

#include "host/base/file.h"
#include "host/fleet/simulator/outcome.h"
#include "host/testing/testing.h"

namespace ocelli::simulator {
namespace {

class ScenarioFile : public ::testing::Test {
 protected:
  Scenario parse(const std::string& text) {
    write_file(folder / "scene.toml", text);
    return read_scenario(folder / "scene.toml");
  }
  TemporaryFolder folder;
};

TEST_F(ScenarioFile, TheExampleRunsAndGains) {
  const Outcome outcome = simulate(read_scenario(testing::source_path("docs/examples/yard.toml")));
  EXPECT_GT(outcome.ap_fused.value_or(0), outcome.ap_alone.value_or(1) + 0.1);
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "node 1 says: node 3 is offline",
                      to_text(outcome, true));
}

TEST_F(ScenarioFile, ReadsFoldersBesideItWithOrWithoutTruth) {
  for (const std::string camera : {"a", "b"}) {
    write_file(folder / camera / "seqinfo.ini",
               "[Sequence]\nframeRate=2\nseqLength=4\nimWidth=99\nimHeight=99\n");
    write_file(folder / camera / "det/det.txt", "3,-1,10,10,20,40,0.9\n4,-1,10,10,20,40,0.9\n");
  }
  write_file(folder / "a/gt/gt.txt", "3,1,10,10,20,40,1\n4,1,10,10,20,40,1\n");
  const Outcome outcome =
      simulate(parse("\xEF\xBB\xBF"
                     "cameras = ['a', 'b']\r\n[nodes]\r\nids = [7, 9]\r\n"));
  EXPECT_EQ(outcome.seconds, 2);
  EXPECT_EQ(outcome.nodes[1].id, 9U);
  EXPECT_EQ(outcome.nodes[1].frames, 4);
  EXPECT_EQ(outcome.nodes[0].ap_alone, 1);
  EXPECT_FALSE(outcome.nodes[1].ap_alone);
}

TEST_F(ScenarioFile, ErrorsNameTheLineAndTheCause) {
  EXPECT_ERROR(parse(""), "give either cameras");
  EXPECT_ERROR(parse("\nseed = = 1"), "scene.toml:2: ");
  EXPECT_ERROR(parse("[generate]\n[network]\nloss = 30"),
               "scene.toml:3: loss must be a number from 0 to 1");
  EXPECT_ERROR(parse("[generate]\n[network]\nloss = nan"), "loss must be a number");
  EXPECT_ERROR(parse("[generate]\n[network]\njitter = 3"), "unknown key jitter; those here are");
  EXPECT_ERROR(parse("[generate]\ncameras = 2.5"), "cameras must be a whole number");
  EXPECT_ERROR(parse("[generate]\n[nodes]\nformat = 'udp'"), "must be \"ocelli\" or \"paper\"");
  EXPECT_ERROR(parse("[generate]\n[nodes]\nids = [1]"), "each of the 3 cameras");
  EXPECT_ERROR(parse("[generate]\n[[event]]\nkind = 'off'\nnodes = [9]"), "there is no node 9");
  EXPECT_ERROR(parse("[generate]\n[event]\nkind = 'off'"), "[[event]]");
  EXPECT_ERROR(parse("cameras = ['absent']"), "absent");
}

}  // namespace
}  // namespace ocelli::simulator
