// The formats of Cheng, Aslanov and Kanjo (2026), byte for byte: Table 8 and Algorithm E.3. They
// carry no class, time or checksum, and anyone can forge them.
#pragma once

#include "core/base/fields.h"
#include "core/vision/detection.h"

namespace ocelli::wire {

inline constexpr uint16_t kPaperPort = 5005;
inline constexpr int kPaperSide = 160;         // boxes are in the pixels of a square this large
inline constexpr int kPaperSnapshotSide = 80;  // what the paper's boards send

// x1, y1, x2, y2 in quarter pixels, and the score in 10,000ths, all rounded down to 16 bits.
struct WireDet {
  uint8_t bytes[10];
};

WireDet to_wire_det(const Detection& detection);
Detection to_detection(const WireDet& record);  // of label 0

// Whether a detector can have made it. This is the only check that the format allows.
bool is_plausible(const WireDet& record);

inline constexpr size_t kMaxPaperBoxes = 255;
inline constexpr size_t kMaxPaperBytes = 2 + kMaxPaperBoxes * sizeof(WireDet);

// A UDP datagram, or what follows 0xFE 0xED on a serial line.
struct PaperDetections {
  uint8_t board = 0;
  Span<const WireDet> boxes;  // any past kMaxPaperBoxes are not sent
};

void encode(const PaperDetections& detections, Writer& writer);
bool decode(Bytes bytes, PaperDetections& detections);

// What follows 0xFE 0xEE.
struct PaperSnapshot {
  PaperDetections detections;
  uint8_t width = 0, height = 0;
  Bytes rgb;  // comes last, so a sender may leave it empty and send the rows itself
};

void encode(const PaperSnapshot& snapshot, Writer& writer);

}  // namespace ocelli::wire
