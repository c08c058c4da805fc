#include "core/node/paper_link.h"

#include "core/base/hash.h"
#include "core/vision/resampler.h"

namespace ocelli::node {

void PaperLink::receive(Bytes bytes, Time now) {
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
  peers_.take(slot, packet.boxes, label(), now);
}

void PaperLink::share(const ImageView& image, Span<const Detection> detections, Time now) {
  if (!channel_.has_credit(now)) return;
  const fusion::FrameSize frame = {image.upright_width(), image.upright_height()};
  wire::WireDet boxes[fusion::kMaxSharedDetections];
  const size_t room = std::min<size_t>(fusion::kMaxSharedDetections,
                                       (config_.link.max_packet_bytes - 4) / sizeof(wire::WireDet));
  size_t count = 0;
  for (const Detection& detection : detections) {
    if (detection.label != label() || count == room) continue;
    boxes[count++] =
        wire::to_wire_det(rescale(detection, frame, {wire::kPaperSide, wire::kPaperSide}));
  }
  const wire::PaperDetections packet = {static_cast<uint8_t>(config_.id), {boxes, count}};

  uint8_t bytes[6 + sizeof boxes];
  wire::Writer writer(bytes);
  put_preamble(wire::SerialKind::kDetections, writer);
  encode(packet, writer);
  const Bytes datagram = writer.kept().subspan(2);
  hashes_[counters_.sent++ % kRemembered] = fnv1a(datagram);
  channel_.transmit_raw(kEveryone, config_.link.serial ? writer.kept() : datagram);

  if (!config_.link.snapshots || count == 0 || !validate(image).ok()) return;
  writer = wire::Writer(bytes);
  put_preamble(wire::SerialKind::kSnapshot, writer);
  encode({packet, wire::kPaperSnapshotSide, wire::kPaperSnapshotSide, {}}, writer);
  channel_.transmit_raw(kEveryone, writer.kept());
  send_pixels(image);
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
