#include "core/wire/packet.h"

namespace ocelli::wire {
namespace {

constexpr uint8_t kMagic = 0xCE, kVersion = 1;
constexpr uint32_t kMax24Bits = 0xFFFFFF;

}  // namespace

PacketWriter::PacketWriter(const Header& header) {
  writer_.put(kMagic, 1);
  writer_.put(kVersion, 1);
  writer_.put(static_cast<uint8_t>(header.kind), 1);
  writer_.put(header.flags, 1);
  writer_.put(header.from, 4);
  writer_.put(header.session, 8);
  writer_.put(header.sent, 6);
  writer_.put(std::min<uint32_t>(header.pace / 100, UINT16_MAX), 2);
  writer_.put(header.labels, 4);
  if (header.kind == Kind::kHello) return;
  writer_.put(header.to, 4);
  writer_.put(header.sequence, 4);
  writer_.put(header.echo_session, 8);
  writer_.put(header.echo_sent, 6);
  writer_.put(std::min(header.held, kMax24Bits), 3);
}

Bytes PacketWriter::seal(const Hmac& hmac) {
  const Digest digest = hmac.sign(writer_.kept());
  writer_.put_bytes({digest.bytes, kTagBytes});
  return writer_.size() <= kMaxPacketBytes ? writer_.kept() : Bytes();
}

ParseError unseal(Bytes bytes, const Hmac& hmac, Packet& packet) {
  if (bytes.size() < 2 + kTagBytes || bytes[0] != kMagic) return ParseError::kMalformed;
  if (bytes[1] != kVersion) return ParseError::kOtherVersion;
  if (bytes.size() > kMaxPacketBytes) return ParseError::kMalformed;
  const Bytes message = bytes.first(bytes.size() - kTagBytes);

  Reader reader(message.subspan(2));
  Header header;
  header.kind = static_cast<Kind>(reader.take(1));
  header.flags = reader.take(1);
  header.from = reader.take(4);
  header.session = reader.take(8);
  header.sent = reader.take(6);
  header.pace = reader.take(2) * 100;
  header.labels = reader.take(4);
  if (header.kind != Kind::kHello) {
    header.to = reader.take(4);
    header.sequence = reader.take(4);
    header.echo_session = reader.take(8);
    header.echo_sent = reader.take(6);
    header.held = reader.take(3);
  }
  if (!reader.ok()) return ParseError::kMalformed;
  if (!hmac.verify(message, bytes.subspan(message.size()))) return ParseError::kForged;
  packet = {header, reader.rest()};
  return ParseError::kNone;
}

void encode(const FrameBody& body, Writer& writer) {
  writer.put(body.number, 4);
  writer.put(std::min(body.age, kMax24Bits), 3);
  writer.put(body.frame.width - 1, 2);
  writer.put(body.frame.height - 1, 2);
  for (const fusion::PackedDetection& shared : body.detections) writer.put_bytes(shared.bytes);
}

bool decode(Bytes bytes, FrameBody& body) {
  using fusion::PackedDetection;
  Reader reader(bytes);
  body.number = reader.take(4);
  body.age = reader.take(3);
  body.frame.width = reader.take(2) + 1;
  body.frame.height = reader.take(2) + 1;
  body.detections =
      reader.take_records<PackedDetection>(reader.rest().size() / sizeof(PackedDetection));
  return reader.finished();
}

void encode(const Part& part, Writer& writer) {
  writer.put(part.message, 4);
  writer.put(part.total, 2);
  writer.put(part.offset, 2);
  writer.put_bytes(part.bytes);
}

bool decode(Bytes bytes, Part& part) {
  Reader reader(bytes);
  part.message = reader.take(4);
  part.total = reader.take(2);
  part.offset = reader.take(2);
  part.bytes = reader.rest();
  return reader.ok() && !part.bytes.empty() && part.offset + part.bytes.size() <= part.total;
}

}  // namespace ocelli::wire
