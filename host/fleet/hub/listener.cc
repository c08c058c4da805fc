#include "host/fleet/hub/listener.h"

#include <fmt/core.h>

#include "host/base/key_file.h"

namespace ocelli::fleet {
namespace {

using Kind = Event::Kind;

constexpr wire::Time kTick = 200;
constexpr size_t kLongestText = 1000;
constexpr wire::Time kTextPause = 1000;  // after which a line without its end is shown
constexpr int kMostPackets = 1024;       // in one turn, so that a flood cannot starve the ports

std::vector<uint8_t> pack(const wire::PaperSnapshot& snapshot) {
  std::vector<uint8_t> bytes(2 + snapshot.rgb.size() + wire::kMaxPaperBytes);
  wire::Writer writer(bytes);
  writer(snapshot.width, snapshot.height);
  writer.put_bytes(snapshot.rgb);
  encode(snapshot.detections, writer);
  bytes.resize(writer.size());
  return bytes;
}

}  // namespace

Listener::Listener(const ListenerSettings& settings, Log log,
                   std::function<void(const Event&)> on_event)
    : log_(std::move(log)), on_event_(std::move(on_event)), paper_(settings.paper) {
  for (const SerialSettings& port : settings.serial) lines_.emplace_back(port, log_);
  if (settings.udp && (settings.key || paper_)) {
    network_.udp.emplace(*settings.udp, paper_ ? wire::kPaperPort : wire::kPort);
  }
  if (settings.broker) {
    BrokerSettings broker = *settings.broker;
    broker.link &= settings.key || paper_;
    network_.broker.emplace(broker, "hub", sleeper_, log_);
  }
  if (!settings.key) return;

  Watcher::Handlers handlers;
  handlers.transmit = [this](node::Address to, wire::Bytes packet) { transmit(to, packet); };
  handlers.on_profile = [this](wire::NodeId node, const node::Profile&, wire::Bytes encoded) {
    emit(Kind::kProfile, node, encoded);
  };
  handlers.on_report = [this](const node::Report& report, wire::Bytes encoded) {
    emit(Kind::kReport, report.node, encoded);
  };
  handlers.on_notice = [this](const node::Notice& notice) {
    const auto kind = static_cast<uint8_t>(notice.kind);
    emit(Kind::kNotice, notice.node, {&kind, 1});
  };
  uint64_t session = 0;
  fill_random({reinterpret_cast<uint8_t*>(&session), sizeof session});
  watcher_.emplace(*settings.key, session, handlers);
}

void Listener::emit(Kind kind, uint64_t source, wire::Bytes bytes) {
  on_event_({kind, now(), source, {bytes.begin(), bytes.end()}});
}

void Listener::transmit(node::Address to, wire::Bytes packet) {
  const bool all = to == node::kEveryone;
  if (!paper_ && (all || to < DatagramLink::kAddresses)) network_.transmit(to, packet);
  if (to < DatagramLink::kAddresses) return;
  uint8_t framed[wire::kMaxPacketBytes + wire::kFramingBytes];
  wire::Writer writer(framed);
  wire::put_framed(packet, writer);
  for (size_t i = 0; i < lines_.size(); ++i) {
    if (all || to == DatagramLink::kAddresses + i) lines_[i].port.write(writer.kept());
  }
}

void Listener::listen() {
  std::vector<int> descriptors = network_.descriptors();
  for (const Line& line : lines_) descriptors.push_back(line.port.descriptor());
  sleeper_.sleep(descriptors, ticked_ + kTick - now());

  for (size_t i = 0; i < lines_.size(); ++i) read(lines_[i], DatagramLink::kAddresses + i);
  uint8_t bytes[wire::kMaxPaperBytes + 1];
  node::Address from = 0;
  for (int i = 0; i < kMostPackets; ++i) {
    const wire::Bytes packet(bytes, network_.receive(bytes, from));
    if (packet.empty()) break;
    if (wire::PaperDetections unused; !paper_ && watcher_) {
      watcher_->receive(packet, from, now());
    } else if (decode(packet, unused)) {
      emit(Kind::kPaper, from, packet);
    } else {
      ++malformed_;
    }
  }
  if (now() < ticked_ + kTick) return;
  ticked_ = now();
  if (watcher_) watcher_->tick(ticked_);
}

void Listener::read(Line& line, node::Address address) {
  uint8_t chunk[4096];
  wire::Bytes bytes(chunk, line.port.read(chunk));
  // One time for all of it: saving a snapshot is no pause on the line.
  const wire::Time time = now();
  do {
    bytes = bytes.subspan(line.parser.feed(bytes, time));
    for (wire::SerialItem item; line.parser.next(time, item);) take(item, line, address);
  } while (!bytes.empty());
  if (line.port.descriptor() < 0) {
    // Whatever comes after a replugging is not the rest of the packet in hand.
    malformed_ += line.parser.broken();
    line.parser = wire::SerialParser(line.buffer, wire::match_paper);
  }
  if (time - line.text_came > kTextPause) end_text(line);
}

void Listener::take(const wire::SerialItem& item, Line& line, node::Address address) {
  switch (item.kind) {
    case wire::SerialKind::kText:
      for (const uint8_t byte : item.bytes) {
        if (byte != '\n' && byte != '\r') line.text += static_cast<char>(byte);
        if (byte == '\n' || line.text.size() >= kLongestText) end_text(line);
      }
      line.text_came = now();
      return;
    case wire::SerialKind::kDetections:
      return emit(Kind::kPaper, address, item.bytes);
    case wire::SerialKind::kSnapshot: {
      const std::vector<uint8_t> bytes = pack(item.paper);
      return emit(Kind::kSnapshot, address, bytes);
    }
    case wire::SerialKind::kPacket:
      if (watcher_) return watcher_->receive(item.bytes, address, now());
      return keyless_.say("a board speaks Ocelli's format: give the fleet's key with --key");
  }
}

void Listener::end_text(Line& line) {
  if (line.text.empty()) return;
  const std::string text = fmt::format("{}: {}", line.port.name(), std::exchange(line.text, {}));
  emit(Kind::kText, 0, wire::as_bytes(text));
}

node::Counters Listener::packets() const {
  node::Counters packets = watcher_ ? watcher_->counters() : node::Counters();
  packets.malformed += malformed_;
  for (const Line& line : lines_) packets.malformed += line.parser.broken();
  return packets;
}

}  // namespace ocelli::fleet
