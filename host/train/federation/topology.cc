#include "host/train/federation/topology.h"

#include <algorithm>
#include <map>
#include <random>

namespace ocelli::federation {
namespace {

bool linked(Topology topology, int peers, int a, int b) {
  const int apart = std::abs(a - b);
  switch (topology) {
    case Topology::kRing:
      return apart == 1 || apart == peers - 1;
    case Topology::kLine:
      return apart == 1;
    case Topology::kStar:
      return a == 0 || b == 0;
    case Topology::kNone:
      return false;
    case Topology::kMesh:
      break;
  }
  return true;
}

// Takes the links in a random order, and keeps each whose ends are both free. std::shuffle would
// differ between libraries; the engine's own numbers do not.
std::vector<int> gossip_partner(const Strategy& strategy, int peers, int peer, int round) {
  std::mt19937_64 random(uint64_t{strategy.seed} << 32 | round);
  std::map<uint64_t, std::pair<int, int>> links;
  for (int a = 0; a < peers; ++a) {
    for (int b = 0; b < a; ++b) {
      if (linked(strategy.topology, peers, a, b)) links[random()] = {a, b};
    }
  }
  std::vector<bool> taken(peers);
  for (const auto& [order, link] : links) {
    const auto [a, b] = link;
    if (taken[a] || taken[b]) continue;
    if (a == peer || b == peer) return {a + b - peer};
    taken[a] = taken[b] = true;
  }
  return {};
}

}  // namespace

std::vector<int> neighbours_of(Topology topology, int peers, int peer) {
  std::vector<int> neighbours;
  for (int step = 1; step < peers; ++step) {
    const int other = (peer + step) % peers;
    if (linked(topology, peers, peer, other)) neighbours.push_back(other);
  }
  return neighbours;
}

std::vector<int> readers_of(const Strategy& strategy, int peers, int peer, int round) {
  if (strategy.protocol == Protocol::kGossip) return gossip_partner(strategy, peers, peer, round);
  std::vector<int> neighbours = neighbours_of(strategy.topology, peers, peer);
  if (strategy.protocol == Protocol::kBroadcast || neighbours.empty()) return neighbours;
  return {neighbours[strategy.topology == Topology::kRing ? 0 : (round - 1) % neighbours.size()]};
}

std::vector<int> sources_of(const Strategy& strategy, int peers, int peer, int round) {
  if (strategy.protocol != Protocol::kPointing) return readers_of(strategy, peers, peer, round);
  std::vector<int> sources = neighbours_of(strategy.topology, peers, peer);
  std::erase_if(sources,
                [&](int other) { return readers_of(strategy, peers, other, round)[0] != peer; });
  return sources;
}

}  // namespace ocelli::federation
