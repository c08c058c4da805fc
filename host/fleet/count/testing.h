// A run over made-up detections, for tests.
#pragma once

#include "host/base/text.h"
#include "host/fleet/count/run.h"
#include "host/testing/fleet/site.h"

namespace ocelli::counting {

using fleet::has;

class CountingTest : public ::testing::Test {
 protected:
  CountingTest() {
    options.output = folder / "out";
    setup.cameras = {{{"cam", {640, 480}}, 10}};
    setup.labels = {"person", "car"};
    setup.has_classes = true;
  }

  // From each of `starts`, for 10 s, an object goes from left to right at 50 pixels a second.
  Summary walk(const std::vector<std::pair<double, int32_t>>& starts, double seconds,
               int every = 1) {
    configure(setup, options);
    counting::Run run(setup, options);
    for (int frame = 0; frame < 10 * seconds; frame += every) {
      Shot shot = {0, frame, {}};
      for (const auto& [start, label] : starts) {
        const auto x = static_cast<float>(50 + 5 * (frame - 10 * start));
        if (x >= 50 && x < 550)
          shot.detections.push_back({{x - 15, 220, x + 15, 300}, 0.9F, label});
      }
      run.push(frame / 10.0, {shot});
    }
    return run.finish();
  }

  std::string written(const char* name) const { return read_text(options.output / name); }

  TemporaryFolder folder;
  counting::Setup setup;
  RunOptions options;
};

}  // namespace ocelli::counting
