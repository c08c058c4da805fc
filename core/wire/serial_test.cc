#include "core/wire/serial.h"

#include <gtest/gtest.h>

#include <random>

namespace ocelli::wire {
namespace {

using namespace std::string_literals;

const std::string kBox = "\x04\0\x08\0\x90\x01\x80\x02\xA0\x0F"s;
const std::string kDetections = "\xFE\xED\x01\x01" + kBox;
const std::string kSnapshot = "\xFE\xEE\x02\x50\x50\x01" + kBox + std::string(19200, '\xFE');

std::string framed(const std::string& packet) {
  uint8_t bytes[800];
  Writer writer(bytes);
  put_framed(as_bytes(packet), writer);
  return {writer.kept().begin(), writer.kept().end()};
}

struct Line {
  explicit Line(size_t capacity = SerialParser::kAnySnapshotBytes) : buffer(capacity) {}

  void put(const std::string& data, Time after = 0) {
    now += after;
    Bytes bytes = as_bytes(data);
    do {
      bytes = bytes.subspan(parser.feed(bytes, now));
      for (SerialItem item; parser.next(now, item);) {
        const std::string content(item.bytes.begin(), item.bytes.end());
        if (item.kind == SerialKind::kText) {
          text += content;
        } else {
          packets.push_back(content);
          paper = item.paper;
        }
      }
    } while (!bytes.empty());
  }

  std::vector<uint8_t> buffer;
  SerialParser parser{buffer, match_paper};
  Time now = 0;
  std::string text;
  std::vector<std::string> packets;
  PaperSnapshot paper;
};

TEST(Serial, WritesTheBytesOfTable8) {
  const WireDet boxes[] = {to_wire_det({{1, 2, 100, 160}, 0.4F})};
  uint8_t bytes[64];
  Writer writer(bytes);
  put_preamble(SerialKind::kDetections, writer);
  encode(PaperDetections{1, boxes}, writer);
  put_preamble(SerialKind::kSnapshot, writer);
  encode(PaperSnapshot{{2, boxes}, 80, 80, {}}, writer);
  EXPECT_EQ(std::string(writer.kept().begin(), writer.kept().end()),
            kDetections + kSnapshot.substr(0, 16));
}

TEST(Serial, FramesWithTheStandardCrc) {
  EXPECT_EQ(framed("123456789"), "\xFE\xEF\x09\0"s + "123456789\xB1\x29");
}

TEST(Serial, PassesTextThroughInPiecesOfAnySize) {
  const std::string stream =
      "boot\r\n\xFEz\xFE" + kDetections + "a" + framed("\xFE\xED") + kSnapshot + "end";
  for (const size_t piece : {1, 2, 7, 5760, 30000}) {
    Line line;
    for (size_t i = 0; i < stream.size(); i += piece) line.put(stream.substr(i, piece), piece / 12);
    EXPECT_EQ(line.text,
              "boot\r\n\xFEz\xFE"
              "aend");
    EXPECT_EQ(line.packets, (std::vector{kDetections.substr(2), "\xFE\xED"s, kSnapshot.substr(2)}));
    EXPECT_EQ(line.paper.rgb.size(), 19200U);
    EXPECT_EQ(line.paper.detections.board, 2);
    EXPECT_EQ(line.parser.broken(), 0U);
  }
}

TEST(Serial, WaitsForASlowSnapshotButNotPastTheDeadline) {
  for (const Time pause : {2900, 3500}) {
    Line line;
    for (size_t i = 0; i < kSnapshot.size(); i += 1922) {
      line.put("", pause);
      line.put(kSnapshot.substr(i, 1922));
    }
    EXPECT_EQ(line.packets.size(), pause < 3000 ? 1U : 0U);
  }
}

TEST(Serial, KeepsThePacketsBehindASnapshotThatWasCutShort) {
  Line line;
  line.put(kSnapshot.substr(0, 9000) + kDetections + "hello");
  line.put("", 6000);
  EXPECT_EQ(line.packets, std::vector{kDetections.substr(2)});
  EXPECT_EQ(line.text, "hello");
  EXPECT_EQ(line.parser.broken(), 1U);
}

TEST(Serial, RecoversAfterAnyGarbage) {
  std::mt19937 random(1);
  const std::string pieces[] = {"\xFE",
                                "\xFE\xED",
                                "\xFE\xEE",
                                "\xFE\xEF",
                                "\0"s,
                                "\x01",
                                "\x02",
                                "\xFF",
                                framed("cut short").substr(0, 9),
                                kSnapshot.substr(0, 30)};
  for (int round = 0; round < 2000; ++round) {
    Line line(round % 2 == 0 ? 700 : 20000);
    for (int i = random() % 40; i > 0; --i) {
      line.put(random() % 2 == 0 ? pieces[random() % 10] : std::string(1, random()), random() % 50);
    }
    // A quiet line always recovers.
    if (round % 4 < 2) {
      line.put("", 5001);
      line.put(kDetections);
      ASSERT_FALSE(line.packets.empty());
      ASSERT_EQ(line.packets.back(), kDetections.substr(2));
      continue;
    }
    // So does a busy one.
    for (int i = 0; i < 400; ++i) line.put(framed(std::to_string(i)), 200);
    ASSERT_FALSE(line.packets.empty());
    ASSERT_EQ(line.packets.back(), "399");
  }
}

}  // namespace
}  // namespace ocelli::wire
