#include "core/node/channel.h"

namespace ocelli::node {
namespace {

constexpr Time kBurst = 2000;    // a quiet link saves up this much of its rate
constexpr int kMostChunks = 16;  // in one call, so that endless noise cannot stall the node

}  // namespace

void Channel::transmit(Address to, Bytes packet) {
  if (!config_.serial) return transmit_raw(to, packet);
  uint8_t framed[wire::kMaxPacketBytes + wire::kFramingBytes];
  wire::Writer writer(framed);
  wire::put_framed(packet, writer);
  transmit_raw(to, writer.kept());
}

void Channel::transmit_raw(Address to, Bytes bytes) {
  const uint64_t start = board_.microseconds();
  board_.transmit(to, bytes);
  metrics_.transmit_us += board_.microseconds() - start;
  metrics_.bytes_sent += bytes.size();
  busy_until_ = std::max<Time>(busy_until_, start / 1000 - kBurst) + duration(bytes.size());
}

size_t Channel::fetch(Span<uint8_t> bytes, Address& from) {
  const size_t count = std::min(board_.receive(bytes, from), bytes.size());
  metrics_.bytes_received += count;
  return count;
}

bool Channel::next(Time now, Bytes& packet, Address& from) {
  from = 0;
  if (!config_.serial) {
    packet = {buffer_, fetch(buffer_, from)};
    return !packet.empty();
  }
  for (int i = 0; i < kMostChunks; ++i) {
    // New bytes go in first, or after a long step the parser would take the line to have paused.
    Address unused = 0;
    if (unfed_.empty()) unfed_ = {chunk_, fetch(chunk_, unused)};
    const bool quiet = unfed_.empty();
    unfed_ = unfed_.subspan(parser_.feed(unfed_, now));
    for (wire::SerialItem item; parser_.next(now, item);) {
      packet = item.bytes;
      if (item.kind == wanted_) return true;
    }
    if (quiet) break;
  }
  return false;
}

size_t Channel::body_bytes() const {
  const size_t packet = config_.max_packet_bytes - (config_.serial ? wire::kFramingBytes : 0);
  return std::min(packet, wire::kMaxPacketBytes) - wire::kEnvelopeBytes;
}

Time Channel::duration(size_t bytes) const {
  const uint32_t rate = config_.bytes_per_second;
  return rate == 0 ? 0 : (uint64_t{bytes} * 1000 + rate - 1) / rate;
}

}  // namespace ocelli::node
