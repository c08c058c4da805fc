// Compiles the plans for the checks in caller_test.c, and runs those.
#include "core/api/caller_test.h"
#include "host/detect/detector.h"
#include "host/testing/random_graph.h"
#include "host/testing/spot_model.h"
#include "host/testing/testing.h"
#include "host/toolchain/model/reference_interpreter.h"

namespace ocelli {
namespace {

TEST(CApi, InfersAndDetectsWithEveryLayoutOfMemory) {
  const Graph model = testing::spot_model(20);
  const std::vector<uint8_t> input = testing::random_input(model, 1);
  const std::vector<uint8_t> outputs = run_reference(model, input);
  const uint8_t* second_output = &outputs[model.tensors[model.outputs[0]].bytes()];
  const testing::SpotPicture picture(240, 180, 20, 60);
  const ocelli_image image = {picture.pixels.data(), 240, 180, OCELLI_RGB888, 0, 0};

  for (const CompileOptions& options :
       {CompileOptions{}, CompileOptions{.stream_input = true},
        CompileOptions{.target = Target::kPortable, .fast_bytes = 8192}}) {
    const std::vector<uint8_t> bytes = compile_described(model, options).plan;
    ocelli_plan plan;
    ASSERT_STREQ(ocelli_plan_load(&plan, bytes.data(), bytes.size()), nullptr);
    EXPECT_STREQ(check_inference(&plan, input.data(), second_output), nullptr);
    EXPECT_STREQ(check_detection(&plan, &image, picture.spots.size()), nullptr);
  }
}

TEST(CApi, RefusesWorkAfterAFailure) { EXPECT_STREQ(check_failed_objects_refuse_work(), nullptr); }

TEST(CApi, RunsNodesAndSwapsAModelInTheMiddleOfAFrame) {
  const testing::SpotPicture picture(64, 64, testing::kSpotSize, 64);
  const ocelli_image image = {picture.pixels.data(), 64, 64, OCELLI_RGB888, 0, 0};
  const std::vector<uint8_t> bytes[] = {
      compile_described(testing::spot_model()).plan,
      compile_described(testing::spot_model(), {.target = Target::kPortable, .stream_input = true})
          .plan};
  ocelli_plan plans[2];
  for (const int i : {0, 1})
    ASSERT_STREQ(ocelli_plan_load(&plans[i], bytes[i].data(), bytes[i].size()), nullptr);
  EXPECT_STREQ(check_nodes(&plans[0], &plans[1], &image), nullptr);
}

TEST(CApi, GivesEachErrorACode) {
  std::vector<uint8_t> bytes = compile_described(testing::spot_model()).plan;
  ocelli_plan plan{};
  const auto load = [&] {
    return ocelli_error_code(ocelli_plan_load(&plan, bytes.data(), bytes.size()));
  };
  ocelli_detector detector;
  const auto init = [&] {
    const ocelli_memory none{};
    return ocelli_error_code(ocelli_detector_init(&detector, &plan, &none));
  };
  EXPECT_EQ(init(), OCELLI_WRONG_STATE);
  EXPECT_EQ(load(), OCELLI_OK);
  EXPECT_EQ(init(), OCELLI_NO_ROOM);
  bytes[bytes.size() / 2] ^= 1;
  EXPECT_EQ(load(), OCELLI_CORRUPT);
}

TEST(CApi, FusesBoxes) { EXPECT_STREQ(check_wbf(), nullptr); }

TEST(CApi, FusesViewsAndCounts) { EXPECT_STREQ(check_fusion_and_counting(), nullptr); }

}  // namespace
}  // namespace ocelli
