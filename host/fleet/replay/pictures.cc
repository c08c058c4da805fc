#include "host/fleet/replay/pictures.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/media/drawing.h"
#include "host/media/video.h"

namespace ocelli::fusion {
namespace {

constexpr uint8_t kBackground = 24;
constexpr Colour kGrey{125, 125, 125}, kSure{70, 220, 120}, kUnsure{255, 150, 50},
    kGrid{70, 120, 210};
constexpr int kPanelWidth = 420, kPanelHeight = 315, kTitleHeight = 26, kGap = 8;

Box scaled(const Box& box, float x, float y) {
  return {x * box.x1, y * box.y1, x * box.x2, y * box.y2};
}

void draw_place(Image& image, const Place& place, Point scale) {
  const Shape& shape = place.shape;
  for (int i = 0; i < shape.count; ++i) {
    const Point a = shape.points[i], b = shape.points[(i + 1) % shape.count];
    draw_line(image, scale.x * a.x, scale.y * a.y, scale.x * b.x, scale.y * b.y, {kSure});
  }
  draw_text(image, place.name, scale.x * shape.points[0].x + 4, scale.y * shape.points[0].y - 4, 10,
            kSure);
}

void draw_object(Image& image, const SeenObject& object, size_t camera, Point scale) {
  const Box box = scaled(object.detection.box, scale.x, scale.y);
  const Colour colour = palette(static_cast<int>(object.id));
  const bool is_mine = std::ranges::count(object.cameras, camera) > 0;
  draw_box(image, box, {colour, object.cameras.empty() ? 1 : 2, !is_mine});
  std::string caption = object.id == 0 ? "by" : fmt::format("#{:03}", object.id % 1000);
  for (const uint16_t seer : object.cameras) caption += fmt::format(" {}", seer + 1);
  draw_caption(image, box, caption, std::max(8, image.height / 70), colour);
}

// Visits an even sample of a recording's detections.
template <typename Visit>
void sample_detections(const Recording& recording, const Visit& visit) {
  size_t total = 0, index = 0;
  for (const auto& frame : recording.frames) total += frame.size();
  for (const auto& frame : recording.frames) {
    for (const Detection& detection : frame) {
      if (index++ % (total / 1500 + 1) == 0) visit(detection);
    }
  }
}

void draw_grid(Image& image, const Peer& peer, float scale) {
  constexpr int kCells = 8, kSteps = 96;
  const auto near = [&](Point p) {
    const Point q = scale * peer.to_my_pixels(p);
    return peer.to_my_pixels.depth(p) > 0 && dot(q, q) < square(4 * kPanelWidth);
  };
  for (int line = 0; line < 2 * (kCells + 1); ++line) {
    const int across = line / 2;
    const auto at = [&](int step) {
      const float u = 1.0F * across / kCells, v = 1.0F * step / kSteps;
      return Point{peer.frame.width * (line % 2 == 0 ? u : v),
                   peer.frame.height * (line % 2 == 0 ? v : u)};
    };
    for (int step = 0; step < kSteps; ++step) {
      if (!near(at(step)) || !near(at(step + 1))) continue;
      const Point a = scale * peer.to_my_pixels(at(step)),
                  b = scale * peer.to_my_pixels(at(step + 1));
      draw_line(image, a.x, a.y, b.x, b.y, {kGrid, across % kCells == 0 ? 2 : 1});
    }
  }
}

Image plot_pair(const Recording& own, const Recording& other, const Fuser& fuser, int slot) {
  const float scale =
      std::min(1.0F * kPanelWidth / own.frame.width, 1.0F * kPanelHeight / own.frame.height);
  Image image(quantise(scale * own.frame.width, 1, kPanelWidth),
              quantise(scale * own.frame.height, 1, kPanelHeight), 2 * kBackground);
  sample_detections(own, [&](const Detection& detection) {
    draw_dot(image, scale * detection.box.centre_x(), scale * detection.box.y2, 1.5F, kGrey);
  });
  if (fuser.peer(slot).state != PeerState::kCalibrated) return image;
  draw_grid(image, fuser.peer(slot), scale);
  sample_detections(other, [&](const Detection& detection) {
    Box box;
    float error = 0;
    if (!fuser.transfer(slot, detection, box, error)) return;
    draw_dot(image, scale * box.centre_x(), scale * box.y2, 1, error < 0.2F ? kSure : kUnsure);
  });
  return image;
}

}  // namespace

void write_fused_video(const std::filesystem::path& file, const MotSequence& sequence,
                       size_t camera, const Recording& recording, const FusedView& view,
                       std::span<const Place> places, const std::function<void()>& on_frame) {
  if (view.frames.empty()) return;
  const auto [width, height] = recording.frame;
  const float shrink = std::min(1.0F, 1280.0F / std::max(width, height));
  VideoWriter video(file, recording.frame_rate);
  for (size_t frame = 0; frame < view.frames.size(); ++frame) {
    const std::filesystem::path picture = sequence.image(static_cast<int>(frame + 1));
    Image image = std::filesystem::exists(picture)
                      ? read_image(picture)
                      : Image(quantise(shrink * width, 16, 1280),
                              quantise(shrink * height, 16, 1280), 2 * kBackground);
    const Point scale = {1.0F * image.width / width, 1.0F * image.height / height};
    for (const Place& place : places) {
      if (place.camera == camera) draw_place(image, place, scale);
    }
    for (const Detection& detection : recording.frames[frame]) {
      draw_box(image, scaled(detection.box, scale.x, scale.y), {kWhite, 1});
    }
    for (const SeenObject& object : view.frames[frame]) {
      if (object.id == 0 || (object.confirmed && object.detection.score > 0.2F))
        draw_object(image, object, camera, scale);
    }
    video.add(image);
    on_frame();
  }
  video.finish();
}

Image plot_geometry(std::span<const Recording> recordings, std::span<const FusedView> views) {
  const int rows = static_cast<int>(views.size()), columns = std::clamp(rows - 1, 1, kMaxPeers);
  constexpr int kRow = kTitleHeight + kPanelHeight, kColumn = kPanelWidth + kGap;
  Image sheet(kGap + columns * kColumn, rows * kRow + kTitleHeight, kBackground);
  for (int row = 0; row < rows; ++row) {
    const auto& fuser = views[row].fuser;
    for (int slot = 0; fuser && slot < columns; ++slot) {
      const Peer peer = fuser->peer(slot);
      if (peer.state == PeerState::kAbsent) continue;
      const Recording &own = recordings[row], &other = recordings[peer.camera];
      const std::string state = peer.state == PeerState::kCalibrated
                                    ? fmt::format("{:.0f}% overlaps", 100 * fuser->overlap(slot))
                                    : "not calibrated";
      const int x = kGap + slot * kColumn, y = row * kRow + kTitleHeight;
      draw_text(sheet, fmt::format("{} in {}: {}", other.name, own.name, state), x, y - 6, 11,
                kWhite);
      paste(sheet, plot_pair(own, other, *fuser, slot), x, y);
    }
  }
  int x = kGap;
  for (const auto& [text, colour] : {std::pair{"own feet", kGrey},
                                     {"peer's frame", kGrid},
                                     {"its feet: sure", kSure},
                                     {"unsure", kUnsure}}) {
    draw_text(sheet, text, x, sheet.height - 8, 10, colour);
    x += text_width(text, 10) + 2 * kGap;
  }
  return sheet;
}

}  // namespace ocelli::fusion
