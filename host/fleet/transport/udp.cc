#include "host/fleet/transport/udp.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>

#include <charconv>
#include <set>

#include "host/base/error.h"
#include "host/base/text.h"

namespace ocelli::fleet {
namespace {

sockaddr_in to_socket_address(Endpoint endpoint) {
  return {AF_INET, htons(endpoint.port), {htonl(endpoint.ip)}, {}};
}

Descriptor open_socket(Endpoint at, int option) {
  Descriptor opened(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const int yes = 1, room = 1 << 20;  // for a large fleet's reports during a slow write
  if (option != 0) setsockopt(opened.get(), SOL_SOCKET, option, &yes, sizeof yes);
  setsockopt(opened.get(), SOL_SOCKET, SO_RCVBUF, &room, sizeof room);
  const sockaddr_in address = to_socket_address(at);
  if (bind(opened.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw Error("cannot listen on UDP {}:{}: {}", at.host(), at.port, std::strerror(errno));
  }
  return opened;
}

// Asked afresh each time, because Wi-Fi comes and goes.
std::set<unsigned> broadcast_interfaces() {
  std::set<unsigned> indices;
  ifaddrs* all = nullptr;
  if (getifaddrs(&all) != 0) return indices;
  for (const ifaddrs* one = all; one != nullptr; one = one->ifa_next) {
    constexpr unsigned kNeeded = IFF_UP | IFF_BROADCAST;
    if (one->ifa_addr && one->ifa_addr->sa_family == AF_INET &&
        (one->ifa_flags & kNeeded) == kNeeded) {
      indices.insert(if_nametoindex(one->ifa_name));
    }
  }
  freeifaddrs(all);
  return indices;
}

}  // namespace

std::string Endpoint::host() const {
  return fmt::format("{}.{}.{}.{}", ip >> 24, ip >> 16 & 255, ip >> 8 & 255, ip & 255);
}

Endpoint parse_endpoint(const std::string& text, uint16_t default_port) {
  const size_t colon = text.find(':');
  const std::string host = text.substr(0, colon);
  in_addr address = {htonl(INADDR_LOOPBACK)};
  bool valid = host == "localhost" || inet_pton(AF_INET, host.c_str(), &address) == 1;
  uint16_t port = default_port;
  if (colon != std::string::npos) {
    const char* const end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data() + colon + 1, end, port);
    valid &= parsed.ec == std::errc() && parsed.ptr == end;
  }
  if (!valid) {
    throw Error("'{}' is not an address such as 192.168.1.7 or 192.168.1.7:{}", excerpt(text),
                default_port);
  }
  return {ntohl(address.s_addr), port};
}

Udp::Udp(const UdpSettings& settings, uint16_t port)
    : local_(parse_endpoint(settings.listen, port)) {
  for (const std::string& peer : settings.peers) peers_.push_back(parse_endpoint(peer, port));
  const bool broadcasts = settings.broadcast && local_.ip == 0;
  listener_ = open_socket(local_, broadcasts ? SO_REUSEADDR : 0);
  if (broadcasts) own_ = open_socket({}, SO_BROADCAST);
}

void Udp::transmit(node::Address to, wire::Bytes bytes) {
  if (to != node::kEveryone) {
    return send({static_cast<uint32_t>(to >> 16), static_cast<uint16_t>(to)}, bytes);
  }
  for (const Endpoint peer : peers_) send(peer, bytes);
  if (!own_) return;
  // Left to itself, Linux broadcasts only by the default route, which a field network may lack.
  for (const unsigned index : broadcast_interfaces()) {
    send({INADDR_BROADCAST, local_.port}, bytes, index);
  }
}

void Udp::send(Endpoint to, wire::Bytes bytes, unsigned interface) const {
  sockaddr_in address = to_socket_address(to);
  iovec data = {const_cast<uint8_t*>(bytes.data()), bytes.size()};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(in_pktinfo))] = {};
  msghdr message = {};
  message.msg_name = &address;
  message.msg_namelen = sizeof address;
  message.msg_iov = &data;
  message.msg_iovlen = 1;
  if (interface != 0) {
    message.msg_control = control;
    message.msg_controllen = sizeof control;
    cmsghdr* const header = CMSG_FIRSTHDR(&message);
    header->cmsg_len = CMSG_LEN(sizeof(in_pktinfo));
    header->cmsg_level = IPPROTO_IP;
    header->cmsg_type = IP_PKTINFO;
    const in_pktinfo route = {static_cast<int>(interface), {}, {}};
    std::memcpy(CMSG_DATA(header), &route, sizeof route);
  }
  sendmsg((own_ ? own_ : listener_).get(), &message, 0);  // a failure is one more lost packet
}

size_t Udp::receive(Span<uint8_t> bytes, node::Address& from) {
  for (const Descriptor* source : {&own_, &listener_}) {
    if (!*source) continue;
    sockaddr_in address = {};
    socklen_t size = sizeof address;
    const ssize_t count = recvfrom(source->get(), bytes.data(), bytes.size(), 0,
                                   reinterpret_cast<sockaddr*>(&address), &size);
    if (count <= 0) continue;
    from = node::Address{ntohl(address.sin_addr.s_addr)} << 16 | ntohs(address.sin_port);
    return count;
  }
  return 0;
}

}  // namespace ocelli::fleet
