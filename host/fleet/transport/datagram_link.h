// UDP and a broker as one way to send and receive datagrams. Either may be absent.
#pragma once

#include "host/fleet/transport/broker.h"
#include "host/fleet/transport/udp.h"

namespace ocelli::fleet {

struct DatagramLink {
  // Addresses below this are its own.
  static constexpr node::Address kAddresses = 2 * Broker::kFirstAddress;

  std::optional<Udp> udp;
  std::optional<Broker> broker;

  void transmit(node::Address to, wire::Bytes bytes) {
    const bool all = to == node::kEveryone, by_udp = to < Udp::kAddresses;
    if (udp && (all || by_udp)) udp->transmit(to, bytes);
    if (broker && (all || !by_udp)) broker->transmit(to, bytes);
  }

  size_t receive(Span<uint8_t> bytes, node::Address& from) {
    const size_t count = udp ? udp->receive(bytes, from) : 0;
    return count == 0 && broker ? broker->receive(bytes, from) : count;
  }

  std::vector<int> descriptors() const { return udp ? udp->descriptors() : std::vector<int>(); }
};

}  // namespace ocelli::fleet
