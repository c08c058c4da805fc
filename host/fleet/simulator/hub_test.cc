// A Watcher on a simulated fleet.
#include <gtest/gtest.h>

#include "host/fleet/simulator/testing.h"

namespace ocelli::simulator {
namespace {

TEST(Hub, GetsEachNodesOwnReportsInPartsThroughRebootsAndDeaths) {
  Scenario scenario = yard(3);
  const node::Zone gate[] = {{"<gate>", {{{0, 300}, {640, 300}}, 2}}};
  scenario.config.zones = gate;
  scenario.config.link.max_packet_bytes = 300;
  scenario.network = {.loss = 0.02, .jitter_ms = 150, .duplicates = 0.1};
  scenario.events = {{Event::Kind::kReboot, 30, 31, {0}}, {Event::Kind::kOff, 50, 1000, {2}}};
  Fleet fleet(scenario);

  std::set<std::vector<uint8_t>> made;
  fleet.on_report = [&](size_t /*camera*/, size_t /*frame*/, const node::Report& report) {
    uint8_t bytes[node::kMaxReportBytes];
    wire::Writer writer(bytes);
    encode(report, writer);
    made.emplace(bytes, bytes + writer.size());
  };
  std::multiset<std::string> names;
  size_t received = 0;
  std::vector<std::pair<double, wire::NodeId>> offline;
  fleet.add_hub({
      .transmit = {},
      .on_profile =
          [&](wire::NodeId, const node::Profile& profile, wire::Bytes) {
            names.insert(profile.name);
            EXPECT_STREQ(profile.zones[0].name, "<gate>");
          },
      .on_report =
          [&](const node::Report&, wire::Bytes bytes) {
            EXPECT_EQ(made.erase({bytes.begin(), bytes.end()}), 1U);
            ++received;
          },
      .on_notice =
          [&](const node::Notice& notice) {
            EXPECT_FALSE(notice.is_problem()) << notice.text();
            if (notice.kind == Said::kOffline) offline.emplace_back(fleet.seconds(), notice.node);
          },
  });
  fleet.run_until(60);
  EXPECT_EQ(names,
            (std::multiset<std::string>{"site1-cam1", "site1-cam1", "site1-cam2", "site1-cam3"}));
  EXPECT_GT(received, 5 * made.size());
  ASSERT_EQ(offline.size(), 1U);
  EXPECT_LE(offline[0].first, 55);
  EXPECT_EQ(offline[0].second, 3U);
}

TEST(Hub, JoinsABusyFleetLateAndNamesTheNodeWithOtherLabels) {
  Fleet fleet(yard(3, 30, 1, 10));
  fleet.run_until(15);
  ASSERT_TRUE(fleet.node(4)->set_model({nullptr, {}, "fox"}).ok());
  std::set<wire::NodeId> heard, odd;
  Watcher::Handlers handlers;
  handlers.on_report = [&](const node::Report& report, wire::Bytes) { heard.insert(report.node); };
  handlers.on_notice = [&](const node::Notice& notice) {
    if (notice.is_problem()) odd.insert(notice.node);
  };
  fleet.add_hub(handlers);
  fleet.run_until(25);
  EXPECT_EQ(heard.size(), 30U);
  EXPECT_EQ(odd, std::set<wire::NodeId>{5});
}

}  // namespace
}  // namespace ocelli::simulator
