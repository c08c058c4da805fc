#include "core/wire/paper.h"

namespace ocelli::wire {
namespace {

constexpr float kPerPixel = 4, kPerScore = 10000;

uint16_t round_down(float x, float most) {
  return x > 0 ? static_cast<uint16_t>(std::min(x, most)) : 0;
}

void put_boxes(Span<const WireDet> boxes, Writer& writer) {
  boxes = boxes.first(std::min(boxes.size(), kMaxPaperBoxes));
  writer.put(boxes.size(), 1);
  for (const WireDet& box : boxes) writer.put_bytes(box.bytes);
}

}  // namespace

WireDet to_wire_det(const Detection& detection) {
  WireDet record;
  Writer writer(record.bytes);
  const Box& box = detection.box;
  for (const float x : {box.x1, box.y1, box.x2, box.y2}) {
    writer.put(round_down(x * kPerPixel, UINT16_MAX), 2);
  }
  writer.put(round_down(detection.score * kPerScore, kPerScore), 2);
  return record;
}

Detection to_detection(const WireDet& record) {
  Reader reader(record.bytes);
  const auto next = [&](float unit) { return static_cast<uint16_t>(reader.take(2)) / unit; };
  return {{next(kPerPixel), next(kPerPixel), next(kPerPixel), next(kPerPixel)}, next(kPerScore)};
}

bool is_plausible(const WireDet& record) {
  const Detection detection = to_detection(record);
  return detection.score <= 1 && detection.box.width() >= 0 && detection.box.height() >= 0;
}

void encode(const PaperDetections& detections, Writer& writer) {
  writer.put(detections.board, 1);
  put_boxes(detections.boxes, writer);
}

bool decode(Bytes bytes, PaperDetections& detections) {
  Reader reader(bytes);
  detections.board = reader.take(1);
  detections.boxes = reader.take_records<WireDet>(reader.take(1));
  return reader.finished() &&
         std::all_of(detections.boxes.begin(), detections.boxes.end(), is_plausible);
}

void encode(const PaperSnapshot& snapshot, Writer& writer) {
  writer(snapshot.detections.board, snapshot.width, snapshot.height);
  put_boxes(snapshot.detections.boxes, writer);
  writer.put_bytes(snapshot.rgb);
}

}  // namespace ocelli::wire
