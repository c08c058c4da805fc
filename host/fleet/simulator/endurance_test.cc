// Long runs and large fleets. The full-size ones take longer, so they run only when asked for:
//   build/tests/simulator_test --gtest_also_run_disabled_tests --gtest_filter='*Endurance*'
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <malloc.h>

#include "host/fleet/simulator/testing.h"

namespace ocelli::simulator {
namespace {

// The 32-bit milliseconds that fusion uses wrap halfway through, at a moment of each node's own.
// Sequence numbers wrap early in every run.
void expect_to_last(double seconds) {
  Scenario scenario = yard(2, 300, 1);
  scenario.network = {.loss = 0.1, .jitter_ms = 50, .duplicates = 0.01, .corruption = 0.01};
  scenario.clock_start_seconds = 4294967.296 - seconds / 2;
  scenario.clock_spread_seconds = 60;
  scenario.clock_drift_ppm = 50;
  Fleet fleet(scenario);
  int64_t frames = 0, helped = 0, offline = 0;
  wire::Time clock = 0;
  fleet.on_report = [&](size_t /*camera*/, size_t /*frame*/, const node::Report& report) {
    ++frames;
    helped +=
        std::ranges::any_of(report.objects, [](const auto& object) { return object.seen_by > 1; });
    clock = report.captured;
  };
  fleet.on_notice = [&](size_t /*camera*/, const node::Notice& notice) {
    offline += notice.kind == Said::kOffline;
  };
  fleet.run_until(200);
  ASSERT_LT(clock, int64_t{1} << 32);
  const auto heap = [] { return static_cast<int64_t>(mallinfo2().uordblks); };
  const int64_t heap_before = heap();
  double worst = 1;
  while (fleet.seconds() < seconds) {
    frames = helped = 0;
    fleet.run_until(fleet.seconds() + 100);
    ASSERT_EQ(frames, 200);
    worst = std::min(worst, 1.0 * helped / frames);
  }
  const int64_t growth = heap() - heap_before;
  fmt::print("heap grew by {} bytes; peers helped in at least {:.1f}% of frames\n", growth,
             100 * worst);
  EXPECT_GT(clock, int64_t{1} << 32);
  EXPECT_GT(worst, 0.7);
  EXPECT_LE(offline, seconds / 20'000);
  EXPECT_LT(growth, 16'384);  // the packets in flight, and what malloc keeps at hand
}

TEST(Endurance, TenMinutes) { expect_to_last(600); }
TEST(Endurance, DISABLED_ADay) { expect_to_last(86'400); }

struct Load {
  double mean = 0, most = 0;  // unicast bytes a second from one node
  double partners = 0;        // the share of pairs at one site that are calibrated
};

// Sites of five cameras, measured over the last third of the run.
Load load_of(int sites, double seconds, bool shuffle_ids = false) {
  const size_t count = 5 * sites;
  Scenario scenario = yard(5, std::min(seconds, 600.0), 1, sites);
  scenario.network = {.loss = 0.05};
  Chance chance(1, 0);
  for (size_t i = 0; i < count; ++i) scenario.ids.push_back(shuffle_ids ? chance.bits() : i + 1);
  LoggedFleet fleet(scenario);
  fleet.run_until(seconds * 2 / 3);
  std::vector<double> sent(count);
  double hellos = 0;
  fleet.on_transmit = [&](node::Address from, node::Address to, wire::Bytes bytes) {
    (to == node::kEveryone ? hellos : sent[from]) +=
        (to == node::kEveryone ? 1 : bytes.size()) * 3 / seconds;
  };
  fleet.run_until(seconds);

  Load load;
  for (size_t i = 0; i < count; ++i) {
    load.mean += sent[i] / count;
    load.most = std::max(load.most, sent[i]);
    for (const node::PeerReport& peer : fleet.last[i].peers) {
      if (!peer.calibrated) continue;
      const size_t other = std::ranges::find(scenario.ids, peer.id) - scenario.ids.begin();
      EXPECT_EQ(other / 5, i / 5) << "calibrated with a camera of another site";
      load.partners += 0.25 / count;
    }
  }
  fmt::print(
      "{} nodes of {} bytes: unicast {:.0f} B/s each, at most {:.0f}; {:.1f} hellos/s; {:.0f}% of "
      "partners\n",
      count, fleet.last[0].metrics.ram_bytes, load.mean, load.most, hellos, 100 * load.partners);
  return load;
}

TEST(Endurance, TrafficDoesNotGrowWithTheFleet) {
  const Load small = load_of(5, 24), large = load_of(50, 24);
  EXPECT_LT(large.mean, 1.2 * small.mean);
  EXPECT_LT(large.most, 2.5 * small.mean);
}

TEST(Endurance, CamerasFindTheirPartnersAmongStrangers) {
  EXPECT_GT(load_of(4, 300, true).partners, 0.8);
}

TEST(Endurance, DISABLED_TwoHundredAndFiftyFindTheirPartners) {
  const Load small = load_of(5, 180), large = load_of(50, 180);
  EXPECT_LT(large.mean, 1.2 * small.mean);
  EXPECT_GT(large.partners, 0.5);
}

}  // namespace
}  // namespace ocelli::simulator
