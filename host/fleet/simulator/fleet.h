// Real nodes on simulated boards, run on a virtual clock. The same scenario gives the same run.
#pragma once

#include <functional>
#include <set>

#include "core/node/node.h"
#include "host/fleet/simulator/virtual_network.h"
#include "host/fleet/transport/watcher.h"

namespace ocelli::simulator {

class VirtualBoard;

class Fleet {
 public:
  explicit Fleet(Scenario scenario);
  Fleet(const Fleet&) = delete;
  Fleet& operator=(const Fleet&) = delete;
  ~Fleet();

  // Throws if a node refuses its configuration.
  void run_until(double seconds);
  double seconds() const { return seconds_of(now_); }

  const Scenario& scenario() const { return scenario_; }
  // Null while it is off, and before the run begins.
  node::Node* node(size_t camera);

  // Puts a hub on the network, which must carry datagrams. `handlers.transmit` is filled in.
  Watcher& add_hub(Watcher::Handlers handlers);

  // Hands a packet to a station at once, whatever the network's faults.
  void inject(node::Address from, node::Address to, wire::Bytes bytes);

  // Any may be left empty. `camera` is an index into the scenario's recordings. `frame` counts the
  // frames of footage, and goes on counting when that repeats.
  std::function<void(size_t camera, size_t frame, const node::Report&)> on_report;
  std::function<void(size_t camera, const node::Notice&)> on_notice;
  std::function<void(node::Address from, node::Address to, wire::Bytes)> on_transmit;

 private:
  friend class VirtualBoard;

  void wake(size_t station);

  Scenario scenario_;

  std::string labels_;
  VirtualNetwork network_{scenario_};
  Instant now_ = 0;
  std::vector<std::unique_ptr<VirtualBoard>> boards_;
  std::vector<std::unique_ptr<Watcher>> hubs_;
  std::set<std::pair<Instant, size_t>> alarms_;  // one for each station
};

}  // namespace ocelli::simulator
