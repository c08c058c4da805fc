#include "host/train/federation/topology.h"

#include <algorithm>
#include <set>

#include "host/testing/testing.h"

namespace ocelli::federation {
namespace {

using enum Topology;
using enum Protocol;
using Peers = std::vector<int>;

TEST(Topologies, HaveTheirShapes) {
  EXPECT_EQ(neighbours_of(kMesh, 4, 1), (Peers{2, 3, 0}));
  EXPECT_EQ(neighbours_of(kRing, 4, 0), (Peers{1, 3}));
  EXPECT_EQ(neighbours_of(kLine, 4, 0), (Peers{1}));
  EXPECT_EQ(neighbours_of(kStar, 4, 0), (Peers{1, 2, 3}));
  EXPECT_EQ(neighbours_of(kStar, 4, 2), (Peers{0}));
  EXPECT_EQ(readers_of(kPaperStrategy, 4, 3, 2), (Peers{0}));
  EXPECT_EQ(sources_of(kPaperStrategy, 4, 3, 2), (Peers{2}));
}

TEST(Topologies, BothEndsAgreeAndEveryPeerHearsOfEveryOther) {
  for (const Topology topology : {kMesh, kRing, kLine, kStar}) {
    for (const Protocol protocol : {kBroadcast, kPointing, kGossip}) {
      for (const int peers : {2, 3, 6}) {
        const Strategy strategy{.topology = topology, .protocol = protocol};
        std::vector<std::set<int>> heard(peers);
        for (int round = 1; round <= 40; ++round) {
          for (int from = 0; from < peers; ++from) {
            heard[from].insert(from);
            const Peers readers = readers_of(strategy, peers, from, round);
            ASSERT_TRUE(protocol == kBroadcast || readers.size() <= 1);
            for (int to = 0; to < peers; ++to) {
              const auto sent = std::ranges::count(readers, to);
              ASSERT_EQ(std::ranges::count(sources_of(strategy, peers, to, round), from), sent);
              if (sent > 0) heard[to].insert(heard[from].begin(), heard[from].end());
            }
          }
        }
        for (const std::set<int>& all : heard) EXPECT_EQ(std::ssize(all), peers);
      }
    }
  }
}

}  // namespace
}  // namespace ocelli::federation
