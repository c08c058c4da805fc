// Datagrams on IPv4: broadcast to discover, unicast to deliver.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/node/transmitter.h"
#include "host/fleet/transport/waiting.h"

namespace ocelli::fleet {

struct Endpoint {
  uint32_t ip = 0;  // in the host's byte order; 0 is every interface
  uint16_t port = 0;

  bool is_loopback() const { return ip >> 24 == 127; }
  std::string host() const;
};

// "192.168.1.7" or "192.168.1.7:5006". Throws Error if it is neither.
Endpoint parse_endpoint(const std::string& text, uint16_t default_port);

struct UdpSettings {
  std::string listen = "0.0.0.0";
  std::vector<std::string> peers;  // these get whatever is meant for everyone
  bool broadcast = true;           // only where it listens on every interface
};

class Udp {
 public:
  // Addresses below this are its own.
  static constexpr node::Address kAddresses = node::Address{1} << 48;

  // `port` is for addresses that name none.
  Udp(const UdpSettings& settings, uint16_t port);

  // As for node::Board.
  void transmit(node::Address to, wire::Bytes bytes);
  size_t receive(Span<uint8_t> bytes, node::Address& from);

  std::vector<int> descriptors() const { return {listener_.get(), own_.get()}; }

 private:
  void send(Endpoint to, wire::Bytes bytes, unsigned interface = 0) const;

  Endpoint local_;
  std::vector<Endpoint> peers_;
  // Several programs on one machine share the port that broadcasts come to, but only one of them
  // would get a unicast. So one that broadcasts sends from a port of its own, and is answered
  // there.
  Descriptor listener_, own_;
};

}  // namespace ocelli::fleet
