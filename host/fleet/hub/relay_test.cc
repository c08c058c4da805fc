#include "host/fleet/hub/relay.h"

#include "host/testing/fleet/site.h"

namespace ocelli::fleet {
namespace {

struct RelayTest : ::testing::Test {
  // Returns what the relay prints.
  std::string hear(uint8_t board, float left, float score, wire::Time now, uint64_t source = 0) {
    const wire::WireDet box = wire::to_wire_det({{left, 10, left + 40, 50}, score});
    relay.take({board, {&box, score > 0 ? 1U : 0U}}, source, now);
    return std::exchange(printed, {});
  }

  std::string printed;
  Log log = [this](const std::string& line) { printed += line + '\n'; };
  Sinks sinks{{log, {}}, std::nullopt, nullptr, true};
  Relay relay{sinks, log, {}};
};

TEST_F(RelayTest, FusesOnlyTheBoardsHeardInTheLastTenSeconds) {
  EXPECT_FALSE(has(hear(1, 10, 0.5F, 0), "fused"));
  EXPECT_TRUE(has(hear(2, 14, 0.5F, 10'000),
                  "fused: 1 detections (board 1: 1, board 2: 1)\n"
                  "  [12.00, 10.00, 52.00, 50.00] score 0.5000\n"));
  const std::string later = hear(3, 100, 0.5F, 10'001);
  EXPECT_TRUE(has(later, "node 1 is offline"));
  EXPECT_TRUE(has(later, "fused: 2 detections (board 2: 1, board 3: 1)"));
}

TEST_F(RelayTest, TalliesTheFramesThatAPeerRecovers) {
  hear(2, 0, 0, 0);
  hear(1, 10, 0.5F, 100);
  hear(2, 0, 0, 200);
  hear(2, 10, 0.5F, 300);
  const fusion::Coverage coverage = sinks.overview().camera(2)->coverage;
  EXPECT_EQ(std::tuple(coverage.silent, coverage.peer_only, coverage.both, coverage.fused),
            std::tuple(1U, 1U, 1U, 2U));
}

TEST_F(RelayTest, TellsTwinsFromABoardThatHasMoved) {
  hear(1, 0, 0, 0, 5);
  EXPECT_FALSE(has(hear(1, 0, 0, 100, 6), "exists twice"));
  EXPECT_TRUE(has(hear(1, 0, 0, 200, 5), "node 1 exists twice"));
}

}  // namespace
}  // namespace ocelli::fleet
