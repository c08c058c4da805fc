#include "host/fleet/hub/relay.h"

#include <fmt/format.h>

#include "core/node/raw_fusion.h"
#include "host/base/error.h"
#include "host/media/drawing.h"
#include "host/media/drawn.h"

namespace ocelli::fleet {
namespace {

using Kind = node::Notice::Kind;

constexpr fusion::FrameSize kFrame = {wire::kPaperSide, wire::kPaperSide};
constexpr char kLabels[] = "object";  // the format has no classes

std::string to_text(const Detection& detection) {
  const Box& box = detection.box;
  return fmt::format("[{:.2f}, {:.2f}, {:.2f}, {:.2f}] score {:.4f}", box.x1, box.y1, box.x2,
                     box.y2, detection.score);
}

// Each pixel becomes a square, so that a score can be read on a picture 80 pixels wide.
Image annotated(const Image& picture, Span<const wire::WireDet> boxes) {
  const int scale = std::max(320 / std::max(picture.width, picture.height), 1);
  Image large(scale * picture.width, scale * picture.height);
  uint8_t* to = large.pixels.data();
  for (int y = 0; y < large.height; ++y) {
    for (int x = 0; x < large.width; ++x) {
      to = std::copy_n(&picture.pixels[3 * (y / scale * picture.width + x / scale)], 3, to);
    }
  }
  for (const wire::WireDet& record : boxes) {
    const Detection box = node::rescale(to_detection(record), kFrame, {large.width, large.height});
    draw_box(large, box.box, {palette(0)});
    draw_caption(large, box.box, fmt::format("{:.2f}", box.score), 9, palette(0));
  }
  return large;
}

}  // namespace

Relay::Board& Relay::meet(uint8_t id) {
  if (!boards_.contains(id)) {
    const std::string name = fmt::format("Board {}", id);
    sinks_.overview().take(id, node::Profile{name.c_str(), kLabels, node::Method::kWbf, {}});
  }
  return boards_[id];
}

void Relay::take(const wire::PaperDetections& packet, uint64_t source, wire::Time now) {
  tick(now);
  Board& board = meet(packet.board);
  if (!std::exchange(board.fresh, true)) sinks_.take({Kind::kOnline, packet.board}, now);
  // A restarted or moved board changes its address once. A change back means two boards with one
  // id.
  if (source != board.source) {
    if (source == board.former_source && board.twin.take(now)) {
      sinks_.take({Kind::kSameId, packet.board}, now);
    }
    board.former_source = std::exchange(board.source, source);
  }

  node::Report report;
  report.node = packet.board;
  report.number = board.frames++;
  report.frame = kFrame;
  report.metrics.bytes_sent = 2 + packet.boxes.size() * sizeof(wire::WireDet);
  if (report.number > 0) {
    report.metrics.interval_us = std::min<wire::Time>(1000 * (now - board.heard), UINT32_MAX);
  }
  board.heard = now;
  board.boxes.clear();
  for (const wire::WireDet& record : packet.boxes) board.boxes.push_back(to_detection(record));
  log_(fmt::format("board {}: {} detections", packet.board, board.boxes.size()));
  for (const Detection& detection : board.boxes) log_("  " + to_text(detection));
  fuse(packet.board, report, now);
}

void Relay::fuse(uint8_t id, node::Report report, wire::Time now) {
  std::vector<fusion::WbfBox> boxes;
  std::vector<std::string> inputs;
  int peers = 0;
  for (const auto& [other, board] : boards_) {
    if (!board.fresh) continue;
    inputs.push_back(fmt::format("board {}: {}", other, board.boxes.size()));
    const int bit = other == id ? 0 : ++peers;  // of seen_by
    for (const Detection& detection : board.boxes) boxes.push_back({detection, bit});
    if (bit == 0 || bit > fusion::kMaxPeers) continue;
    report.peers[bit - 1].id = other;
    report.peers[bit - 1].presence = node::Presence::kOnline;
  }
  std::vector<Detection> fused(boxes.size());
  fused.resize(weighted_boxes_fusion(boxes, {}, fused));
  if (peers > 0) {
    log_(fmt::format("fused: {} detections ({})", fused.size(), fmt::join(inputs, ", ")));
    for (const Detection& detection : fused) log_("  " + to_text(detection));
  }

  std::vector<fusion::FusedObject> objects(fused.size());
  for (const fusion::WbfBox& box : boxes) {
    if (box.cluster < 0) continue;
    objects[box.cluster].detection = fused[box.cluster];
    if (box.view <= fusion::kMaxPeers) objects[box.cluster].seen_by |= 1 << box.view;
  }
  Board& board = boards_[id];
  report.own = board.boxes;
  report.objects = objects;
  report.metrics.own = board.boxes.size();
  report.metrics.peer = boxes.size() - board.boxes.size();
  report.metrics.fused = fused.size();
  board.coverage.add(report.metrics.own, report.metrics.peer, report.metrics.fused);
  report.coverage = board.coverage;
  sinks_.take(report, now);
}

void Relay::take(const wire::PaperSnapshot& snapshot) {
  const uint8_t id = snapshot.detections.board;
  Board& board = meet(id);
  const auto picture = std::make_shared<Image>(snapshot.width, snapshot.height);
  std::ranges::copy(snapshot.rgb, picture->pixels.begin());
  sinks_.overview().take(id, picture);
  if (captures_.empty()) return;

  std::filesystem::path file;
  std::error_code ignored;
  do {  // an earlier run's pictures stay
    file = captures_ / fmt::format("board{}_{}.png", id, board.snapshots++);
  } while (std::filesystem::exists(file, ignored));
  try {
    write_drawing(file, annotated(*picture, snapshot.detections.boxes));
    log_(fmt::format("board {}: saved {}", id, file.string()));
  } catch (const Error& error) {
    log_(error.what());
  }
}

void Relay::tick(wire::Time now) {
  for (auto& [id, board] : boards_) {
    if (!board.fresh || now - board.heard <= kFresh) continue;
    board.fresh = false;
    board.former_source = kNowhere;
    sinks_.take({Kind::kOffline, id}, now);
  }
}

}  // namespace ocelli::fleet
