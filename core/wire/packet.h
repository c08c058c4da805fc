// Ocelli's own packets: a header, a body and a tag made with the fleet's key.
// docs/reference/protocols.md gives the bytes, and core/node/links.h the rules that tell a fresh
// packet from a replayed one.
#pragma once

#include "core/fusion/observation.h"
#include "core/wire/hmac.h"

namespace ocelli::wire {

inline constexpr uint16_t kPort = 5006;
inline constexpr size_t kTagBytes = 16;
inline constexpr size_t kEnvelopeBytes = 53 + kTagBytes;  // all but the body
inline constexpr size_t kFrameBodyBytes = 11;             // all but the shared
inline constexpr size_t kMaxPacketBytes =
    kEnvelopeBytes + kFrameBodyBytes +
    fusion::kMaxSharedDetections * sizeof(fusion::PackedDetection);

using NodeId = fusion::CameraId;

// Milliseconds on one node's clock. 48 bits travel, which never wrap.
using Time = int64_t;

enum class Kind : uint8_t {
  kHello,      // to everyone: I exist
  kKnock,      // answer at once
  kHeartbeat,  // I am still here
  kFrame,      // what I saw in one frame
  kReport,     // to a watcher: part of a node::Report
  kProfile,    // to a watcher: part of a node::Profile
};

enum Flag : uint8_t {
  kWatcher = 1,        // I am a hub, and no camera
  kBlind = 2,          // my camera has stopped
  kWants = 4,          // send me your frames, or your reports if I am a watcher
  kOverlaps = 8,       // I have found that our views overlap
  kWantsProfile = 16,  // I lack your profile
  kLossy = 32,         // many of your packets are lost, so send each frame twice
};

struct Header {
  Kind kind = Kind::kHello;
  uint8_t flags = 0;
  NodeId from = 0;
  uint64_t session = 0;  // never the same in two boots
  Time sent = 0;
  uint32_t pace =
      0;  // the milliseconds between my frames or heartbeats; travels in tenths of a second
  uint32_t labels = 0;  // a hash of my label list

  // A hello ends here.
  NodeId to = 0;
  uint32_t sequence = 0;
  // From the newest packet that I have had from you, and the milliseconds since it came. They prove
  // that this packet is newer than that one, and give you the offset between our clocks.
  uint64_t echo_session = 0;
  Time echo_sent = 0;
  uint32_t held = 0;
};

struct Packet {
  Header header;
  Bytes body;
};

// Builds a packet: put the body, then seal.
class PacketWriter {
 public:
  explicit PacketWriter(Header header);
  PacketWriter(const PacketWriter&) = delete;
  PacketWriter& operator=(const PacketWriter&) = delete;

  Writer& body() { return writer_; }
  // Valid as long as this object. Empty if the body was too long.
  Bytes seal(const Hmac& hmac);

 private:
  uint8_t bytes_[kMaxPacketBytes];
  Writer writer_{bytes_};
};

enum class ParseError : uint8_t { kNone, kMalformed, kOtherVersion, kForged };

// `packet` points into `bytes`, and is set only if there is no parse_error.
ParseError unseal(Bytes bytes, const Hmac& hmac, Packet& packet);

struct FrameBody {
  uint32_t number = 0;
  uint32_t age = 0;  // the milliseconds from capture to Header::sent
  fusion::FrameSize frame;
  Span<const fusion::PackedDetection> detections;  // best first
};

void encode(const FrameBody& body, Writer& writer);
bool decode(Bytes bytes, FrameBody& body);

// A piece of a message that may be longer than a packet.
struct Part {
  static constexpr size_t kHeadBytes = 8;

  uint32_t message = 0;  // the same in all its parts
  uint16_t total = 0, offset = 0;
  Bytes bytes;
};

void encode(const Part& part, Writer& writer);
bool decode(Bytes bytes, Part& part);

}  // namespace ocelli::wire
