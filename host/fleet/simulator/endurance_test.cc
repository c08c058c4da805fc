// Long runs and large fleets. bench/fleet_main.cc has the full sizes.
#include <gtest/gtest.h>

#include "host/testing/fleet/measures.h"

namespace ocelli::simulator {
namespace {

TEST(Endurance, TenMinutes) {
  const Endurance run = run_for(600);
  EXPECT_TRUE(run.clock_wrapped && run.took_every_frame);
  EXPECT_GT(run.least_helped, 0.9);
  EXPECT_EQ(run.offline_notices, 0);
  EXPECT_LT(run.heap_growth_bytes, 16'384);  // the packets in flight, and what malloc keeps at hand
}

TEST(Endurance, TrafficDoesNotGrowWithTheFleet) {
  const Load small = load_of(5, 24), large = load_of(50, 24);
  EXPECT_LT(large.mean, 1.2 * small.mean);
  EXPECT_LT(large.most, 2.5 * small.mean);
  EXPECT_EQ(small.false_partners + large.false_partners, 0);
}

TEST(Endurance, CamerasFindTheirPartnersAmongStrangers) {
  const Load load = load_of(4, 300, true);
  EXPECT_GT(load.partners, 0.8);
  EXPECT_EQ(load.false_partners, 0);
}

}  // namespace
}  // namespace ocelli::simulator
