// Any saved state, detections and peers' bytes must leave scores in [0, 1] and boxes finite.
#include <cstdlib>
#include <memory>

#include "core/fusion/fuser.h"
#include "core/fusion/zones/counting.h"

using namespace ocelli;
using namespace ocelli::fusion;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr FrameSize kFrame = {640, 480};
  constexpr PointPair kPairs[4] = {
      {{0, 0}, {9, 99}}, {{600, 0}, {500, 50}}, {{600, 400}, {630, 400}}, {{0, 400}, {90, 470}}};
  const auto fuser = std::make_unique<Fuser>(0);
  if (!fuser->restore({data, size}).ok() &&
      !fuser->set_ground_points(1, kFrame, kFrame, kPairs).ok())
    std::abort();
  Counter counter;
  if (!counter.add({{{0, 0}, {600, 100}, {300, 400}}, 3}).ok()) std::abort();

  // Each record is a camera, a step of the clock, a count, and that many shared detections.
  Millis now = 0;
  for (size_t at = 0; at + 3 <= size;) {
    const CameraId camera = data[at] % 4;
    now += data[at + 1] * data[at + 1] / 8;
    const size_t count =
        std::min<size_t>(data[at + 2] % 80, (size - at - 3) / sizeof(PackedDetection));
    const auto* const shared = reinterpret_cast<const PackedDetection*>(data + at + 3);
    at += 3 + count * sizeof(PackedDetection);
    if (camera != 0) {
      fuser->receive({camera, now, kFrame, {shared, count}});
      continue;
    }
    Detection detections[80];
    for (size_t i = 0; i < count; ++i) detections[i] = unpack(shared[i], kFrame).detection;
    fuser->see(now, kFrame, {detections, count});
    FusedObject objects[kMaxTracks];
    const Span<const FusedObject> fused = {objects, fuser->fuse(objects)};
    counter.update(now, fused);
    for (const FusedObject& object : fused) {
      const auto& [box, score, label] = object.detection;
      const bool sane = score >= 0 && score <= 1 && box.area() >= 0 && box.area() < 1e7F;
      if (!sane) std::abort();
    }
  }
  return 0;
}
