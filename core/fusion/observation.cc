#include "core/fusion/observation.h"

#include "core/base/arithmetic.h"

namespace ocelli::fusion {
namespace {

constexpr int32_t kSteps = 2047, kScoreSteps = 127;

}  // namespace

PackedDetection pack(const SharedDetection& shared, FrameSize frame) {
  const auto step = [](float value, int32_t side) -> uint64_t {
    return quantise(value * kSteps / static_cast<float>(side), 0, kSteps);
  };
  const auto& [box, score, label] = shared.detection;
  const uint64_t bits = step(box.x1, frame.width) | step(box.y1, frame.height) << 11 |
                        step(box.x2, frame.width) << 22 | step(box.y2, frame.height) << 33 |
                        uint64_t{shared.id & kMaxObjectId} << 44;
  PackedDetection packed{};
  for (int i = 0; i < 8; ++i) packed.bytes[i] = static_cast<uint8_t>(bits >> 8 * i);
  packed.bytes[8] = quantise(score * kScoreSteps, 1, kScoreSteps) | (shared.still ? 0x80 : 0);
  packed.bytes[9] = (label & 0x7F) | (shared.settled ? 0x80 : 0);
  return packed;
}

SharedDetection unpack(const PackedDetection& packed, FrameSize frame) {
  uint64_t bits = 0;
  for (int i = 0; i < 8; ++i) bits |= uint64_t{packed.bytes[i]} << 8 * i;
  const auto pixel = [&](int shift, int32_t side) {
    return static_cast<float>(static_cast<int32_t>(bits >> shift & kSteps)) *
           static_cast<float>(side) * (1.0F / kSteps);
  };
  const Box box = {pixel(0, frame.width), pixel(11, frame.height), pixel(22, frame.width),
                   pixel(33, frame.height)};
  return {{box, static_cast<float>(packed.bytes[8] & 0x7F) / kScoreSteps, packed.bytes[9] & 0x7F},
          static_cast<ObjectId>(bits >> 44),
          packed.bytes[8] >= 0x80,
          packed.bytes[9] >= 0x80};
}

}  // namespace ocelli::fusion
