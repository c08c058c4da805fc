#include "host/fleet/simulator/virtual_network.h"

namespace ocelli::simulator {

bool affects(const Event& event, size_t camera, Instant now) {
  return now >= instant_of(event.at) && now < instant_of(event.until) &&
         std::ranges::count(event.cameras, camera) > 0;
}

VirtualNetwork::VirtualNetwork(const Scenario& scenario)
    : scenario_(scenario), random_(scenario.seed, 0), stations_(scenario.scene.recordings.size()) {}

bool VirtualNetwork::separated(node::Address a, node::Address b, Instant now) const {
  return std::ranges::any_of(scenario_.events, [&](const Event& event) {
    return event.kind == Event::Kind::kPartition &&
           affects(event, a, now) != affects(event, b, now);
  });
}

void VirtualNetwork::transmit(node::Address from, node::Address to, wire::Bytes bytes,
                              Instant now) {
  const NetworkFaults& faults = scenario_.network;
  const auto copy = std::make_shared<const std::vector<uint8_t>>(bytes.begin(), bytes.end());
  const auto carry = [&](node::Address receiver) {
    if (separated(from, receiver, now) || random_.happens(faults.loss)) return;
    if (to == node::kEveryone && random_.happens(faults.broadcast_loss)) return;
    launch({from, receiver, copy}, now);
    if (random_.happens(faults.duplicates)) launch({from, receiver, copy}, now);
  };
  // Everyone hears a serial radio but its sender. An IP broadcast comes back too.
  const bool serial = scenario_.config.link.serial;
  if (!serial && to != node::kEveryone) return to < stations_ ? carry(to) : void();
  for (node::Address receiver = 0; receiver < stations_; ++receiver) {
    if (!serial || receiver != from) carry(receiver);
  }
}

void VirtualNetwork::launch(Datagram datagram, Instant now) {
  const NetworkFaults& faults = scenario_.network;
  if (!datagram.bytes->empty() && random_.happens(faults.corruption)) {
    std::vector<uint8_t> bytes = *datagram.bytes;
    const size_t place = random_.bits() % bytes.size();
    if (random_.happens(0.5)) {
      bytes[place] ^= 1 << random_.bits() % 8;
    } else {
      bytes.resize(std::max<size_t>(place, 1));
    }
    datagram.bytes = std::make_shared<const std::vector<uint8_t>>(std::move(bytes));
  }
  const double delay_ms = faults.delay_ms + random_.below(faults.jitter_ms);
  flying_.push(
      {now + std::max<Instant>(instant_of(delay_ms / 1000), 1), launched_++, std::move(datagram)});
}

Datagram VirtualNetwork::take() {
  Datagram datagram = flying_.top().datagram;
  flying_.pop();
  return datagram;
}

}  // namespace ocelli::simulator
