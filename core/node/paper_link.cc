#include "core/node/paper_link.h"

#include "core/base/hash.h"
#include "core/vision/resampler.h"

namespace ocelli::node {

Protocol& paper_format(ProtocolRoom& room, const NodeParts& node) {
  return room.make<PaperLink>(node);
}

Status PaperLink::set_labels(int count, uint32_t /*hash*/) {
  const int32_t shared = config_.link.paper_label;
  if (shared < count && (shared >= 0 || count == 1)) return {};
  return OCELLI_ERROR(kInvalidArgument,
                      "the open format has no classes, so choose one of the model's to share");
}

Status PaperLink::start() {
  if (config_.id <= UINT8_MAX) return {};
  return OCELLI_ERROR(kInvalidArgument, "the open format has ids from 1 to 255");
}

void PaperLink::receive(Bytes bytes, Address /*from*/, Time now) {
  wire::PaperDetections packet;
  if (!decode(bytes, packet) || packet.board == 0) {
    ++counters_.malformed;
    return;
  }
  if (packet.board == config_.id) {
    const bool echo = std::count(hashes_, hashes_ + kRemembered, fnv1a(bytes)) > 0;
    if (!echo && same_id_.take(now)) board_.notify({Notice::Kind::kSameId, config_.id});
    return;
  }
  const int slot = peers_.admit(packet.board, false);
  ++(slot < 0 ? counters_.ignored : counters_.accepted);
  if (slot < 0) return;
  peers_.hear(slot, 0, false, now);
  take(slot, packet, now);
}

void PaperLink::take(int slot, const wire::PaperDetections& packet, Time now) {
  constexpr fusion::FrameSize kFrame = {wire::kPaperSide, wire::kPaperSide};
  const bool is_raw = config_.method == Method::kWbf;
  RawFusion& raw = peers_.replace_boxes(slot, packet.boxes.size());
  fusion::PackedDetection shared[fusion::kMaxSharedDetections];
  size_t count = 0;
  for (const wire::WireDet& box : packet.boxes) {
    Detection detection = to_detection(box);
    detection.label = label();
    if (is_raw) raw.add(1 + slot, detection, kFrame);
    if (count < fusion::kMaxSharedDetections) shared[count++] = fusion::pack({detection}, kFrame);
  }
  if (is_raw) return;
  peers_.fuser().receive({packet.board, static_cast<fusion::Millis>(now), kFrame, {shared, count}});
}

void PaperLink::share(const Report& so_far, const fusion::Observation& /*observation*/, Time now) {
  if (!channel_.has_credit(now)) return;
  wire::WireDet boxes[fusion::kMaxSharedDetections];
  const size_t room = std::min<size_t>(fusion::kMaxSharedDetections,
                                       (config_.link.max_packet_bytes - 4) / sizeof(wire::WireDet));
  size_t count = 0;
  for (const Detection& detection : so_far.own) {
    if (detection.label != label() || count == room) continue;
    boxes[count++] =
        wire::to_wire_det(rescale(detection, so_far.frame, {wire::kPaperSide, wire::kPaperSide}));
  }
  const wire::PaperDetections packet = {static_cast<uint8_t>(config_.id), {boxes, count}};

  uint8_t bytes[6 + sizeof boxes];
  wire::Writer writer(bytes);
  put_preamble(wire::SerialKind::kDetections, writer);
  encode(packet, writer);
  const Bytes datagram = writer.kept().subspan(2);
  hashes_[counters_.sent++ % kRemembered] = fnv1a(datagram);
  channel_.transmit_raw(kEveryone, config_.link.serial ? writer.kept() : datagram);

  if (!config_.link.snapshots || count == 0 || !so_far.image || !validate(*so_far.image).ok())
    return;
  writer = wire::Writer(bytes);
  put_preamble(wire::SerialKind::kSnapshot, writer);
  encode({packet, wire::kPaperSnapshotSide, wire::kPaperSnapshotSide, {}}, writer);
  channel_.transmit_raw(kEveryone, writer.kept());
  send_pixels(*so_far.image);
}

void PaperLink::send_pixels(const ImageView& image) {
  constexpr int kSide = wire::kPaperSnapshotSide;
  const Resampler resampler(image, image.bounds(), kSide, kSide, 3, 0);
  uint8_t row[3 * kSide];
  for (int y = 0; y < kSide; ++y) {
    resampler.row(y, row);
    channel_.transmit_raw(kEveryone, row);
  }
}

void PaperLink::describe(Report& report, Time now) const {
  report.counters = counters_;
  report.same_id = same_id_.recent(now) ? config_.id : 0;
}

}  // namespace ocelli::node
