#include "core/wire/packet.h"

#include <gtest/gtest.h>
#include <sodium.h>

#include "core/wire/serial.h"

namespace ocelli::wire {
namespace {

constexpr Key kKey = {{1, 2, 3}};
constexpr Header kHeader = {Kind::kFrame,
                            kWants | kOverlaps,
                            7,
                            0x1112131415161718,
                            0x212223242526,
                            1000,
                            0x31323334,
                            9,
                            0x41424344,
                            0x5152535455565758,
                            0x616263646566,
                            0x717273};

std::vector<uint8_t> frame_packet(size_t boxes) {
  const std::vector<fusion::PackedDetection> shared(boxes, {{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}});
  PacketWriter writer(kHeader);
  encode(FrameBody{5, 300, {640, 480}, shared}, writer.body());
  const Bytes bytes = writer.seal(Hmac(kKey));
  return {bytes.begin(), bytes.end()};
}

TEST(Packet, HasTheDocumentedBytes) {
  std::vector<uint8_t> expected = {
      0xCE, 1,    3,    12,   7,    0,    0,    0,     // magic, version, kind, flags, from
      0x18, 0x17, 0x16, 0x15, 0x14, 0x13, 0x12, 0x11,  // session
      0x26, 0x25, 0x24, 0x23, 0x22, 0x21, 10,   0,     // sent, pace
      0x34, 0x33, 0x32, 0x31, 9,    0,    0,    0,     // labels, to
      0x44, 0x43, 0x42, 0x41,                          // sequence
      0x58, 0x57, 0x56, 0x55, 0x54, 0x53, 0x52, 0x51,  // echo session
      0x66, 0x65, 0x64, 0x63, 0x62, 0x61,              // echo sent
      0x73, 0x72, 0x71,                                // held
      5,    0,    0,    0,    0x2C, 1,    0,           // number, age
      0x7F, 2,    0xDF, 1,                             // size
      1,    2,    3,    4,    5,    6,    7,    8,    9, 10};
  uint8_t tag[32];
  crypto_auth_hmacsha256(tag, expected.data(), expected.size(), kKey.bytes);
  expected.insert(expected.end(), tag, tag + 16);
  const std::vector<uint8_t> bytes = frame_packet(1);
  EXPECT_EQ(bytes, expected);

  Packet packet;
  FrameBody body;
  ASSERT_EQ(unseal(bytes, Hmac(kKey), packet), ParseError::kNone);
  ASSERT_TRUE(decode(packet.body, body));
  PacketWriter again(packet.header);
  encode(body, again.body());
  EXPECT_TRUE(std::ranges::equal(again.seal(Hmac(kKey)), expected));
}

TEST(Packet, SixtyBoxesTakeUnder700BytesEvenOnASerialLine) {
  EXPECT_EQ(frame_packet(60).size(), 680U);
  EXPECT_LT(kMaxPacketBytes + kFramingBytes, 700U);
  EXPECT_TRUE(frame_packet(61).empty());
}

TEST(Packet, RefusesEveryFlippedBitEveryCutAndAnotherKey) {
  std::vector<uint8_t> bytes = frame_packet(3);
  const Hmac hmac(kKey);
  Packet packet;
  for (size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    bytes[bit / 8] ^= 1 << bit % 8;
    EXPECT_NE(unseal(bytes, hmac, packet), ParseError::kNone) << bit;
    bytes[bit / 8] ^= 1 << bit % 8;
  }
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_NE(unseal({bytes.data(), size}, hmac, packet), ParseError::kNone) << size;
  }
  EXPECT_EQ(unseal(bytes, Hmac(Key{{1, 2, 4}}), packet), ParseError::kForged);
  bytes[1] = 2;
  EXPECT_EQ(unseal(bytes, hmac, packet), ParseError::kOtherVersion);
}

}  // namespace
}  // namespace ocelli::wire
