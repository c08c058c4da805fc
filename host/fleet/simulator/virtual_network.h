// Packets in flight on a virtual clock, and the faults that befall them.
#pragma once

#include <cmath>
#include <memory>
#include <queue>
#include <vector>

#include "core/node/transmitter.h"
#include "host/fleet/simulator/random_source.h"
#include "host/fleet/simulator/scenario.h"

namespace ocelli::simulator {

// Microseconds since the simulation began.
using Instant = int64_t;

inline Instant instant_of(double seconds) {
  return seconds < 1e12 ? std::llround(seconds * 1e6) : INT64_MAX;
}
constexpr double seconds_of(Instant instant) { return static_cast<double>(instant) / 1e6; }

// A station's address is its index: first the cameras, then any hubs.
struct Datagram {
  node::Address from = 0, to = 0;
  std::shared_ptr<const std::vector<uint8_t>> bytes;
};

class VirtualNetwork {
 public:
  // `scenario` must outlive it.
  explicit VirtualNetwork(const Scenario& scenario);

  const Scenario& scenario() const { return scenario_; }
  node::Address add_station() { return stations_++; }

  void transmit(node::Address from, node::Address to, wire::Bytes bytes, Instant now);

  Instant next_arrival() const { return flying_.empty() ? INT64_MAX : flying_.top().arrival; }
  Datagram take();

 private:
  struct Flight {
    Instant arrival;
    uint64_t order;
    Datagram datagram;
    bool operator<(const Flight& other) const {
      return std::tie(other.arrival, other.order) < std::tie(arrival, order);
    }
  };

  bool separated(node::Address a, node::Address b, Instant now) const;
  void launch(Datagram datagram, Instant now);

  const Scenario& scenario_;
  RandomSource random_;
  size_t stations_;
  std::priority_queue<Flight> flying_;
  uint64_t launched_ = 0;
};

// Whether the event is in force for that camera.
bool affects(const Event& event, size_t camera, Instant now);

}  // namespace ocelli::simulator
