#include "core/wire/packet.h"

namespace ocelli::wire {
namespace {

constexpr uint8_t kMagic = 0xCE, kVersion = 1;
constexpr uint32_t kMax24Bits = 0xFFFFFF;

// `pace` is Header::pace in tenths of a second.
template <typename Coder>
void code_header(Coder& coder, Header& header, uint16_t& pace) {
  coder(header.kind, header.flags, header.from, header.session);
  coder.whole(header.sent, 6);
  coder(pace, header.labels);
  if (header.kind == Kind::kHello) return;
  coder(header.to, header.sequence, header.echo_session);
  coder.whole(header.echo_sent, 6);
  coder.whole(header.held, 3);
}

}  // namespace

PacketWriter::PacketWriter(Header header) {
  uint16_t pace = std::min<uint32_t>(header.pace / 100, UINT16_MAX);
  header.held = std::min(header.held, kMax24Bits);
  writer_(kMagic, kVersion);
  code_header(writer_, header, pace);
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
  uint16_t pace = 0;
  code_header(reader, header, pace);
  header.pace = pace * 100;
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
  writer(part.message, part.total, part.offset);
  writer.put_bytes(part.bytes);
}

bool decode(Bytes bytes, Part& part) {
  Reader reader(bytes);
  reader(part.message, part.total, part.offset);
  part.bytes = reader.rest();
  return reader.ok() && !part.bytes.empty() && part.offset + part.bytes.size() <= part.total;
}

}  // namespace ocelli::wire
