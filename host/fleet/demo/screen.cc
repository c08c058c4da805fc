#include "host/fleet/demo/screen.h"

#include <fmt/core.h>

#include "host/fleet/count/overlay.h"

namespace ocelli::demo {
namespace {

constexpr int kGap = 8, kTitleHeight = 28, kLegendHeight = 30, kTextHeight = 10;
constexpr int kRowHeight = kTitleHeight + kViewHeight;
constexpr uint8_t kBackground = 18;
constexpr Colour kDim{170, 175, 185}, kSeenByBoth{64, 224, 112}, kLine{255, 221, 51};

std::string people(size_t count) {
  return fmt::format("{} {}", count, count == 1 ? "person" : "people");
}

// A grid over the peer's picture, where this camera believes that it lies.
void draw_peers_view(Image& view, const fusion::Peer& peer, Colour colour) {
  constexpr int kColumns = 10, kRows = 6;
  const auto corner = [&](int column, int row) {
    return peer.to_my_pixels(
        {1.0F * column * kViewWidth / kColumns, 1.0F * row * kViewHeight / kRows});
  };
  for (int row = 0; row <= kRows; ++row) {
    for (int column = 0; column <= kColumns; ++column) {
      const Point p = corner(column, row);
      draw_dot(view, p.x, p.y, 1, colour);
    }
  }
  const Point outline[] = {corner(0, 0), corner(kColumns, 0), corner(kColumns, kRows),
                           corner(0, kRows)};
  for (int i = 0; i < 4; ++i) {
    const Point from = outline[i], to = outline[(i + 1) % 4];
    draw_line(view, from.x, from.y, to.x, to.y, {colour, 1, true});
  }
}

void draw_fused(Image& view, const Moment& moment, Colour own, Colour peer) {
  if (moment.peer.state == fusion::PeerState::kCalibrated) draw_peers_view(view, moment.peer, peer);
  for (const fusion::FusedObject& object : moment.fused) {
    const bool by_me = (object.seen_by & 1) != 0, by_peer = object.seen_by > 1;
    const Colour colour = by_me ? (by_peer ? kSeenByBoth : own) : (by_peer ? peer : kDim);
    draw_box(view, object.detection.box,
             {colour, object.seen_by != 0 ? 2 : 1, object.seen_by == 0});
  }
}

std::string progress_of(const Moment& moment, const VirtualCamera& peer) {
  if (moment.peer.state == fusion::PeerState::kCalibrated && moment.found_peer_at) {
    return fmt::format("found {} at {:.1f} s", peer.name, *moment.found_peer_at);
  }
  return fmt::format("looking for {}: {:.0f}%", peer.name, 100 * moment.peer.confidence);
}

void place(Image& screen, const Image& view, int column, int row, const std::string& title,
           Colour title_colour, const std::string& note, Colour note_colour) {
  const int x = kGap + column * (kViewWidth + kGap), y = row * kRowHeight + kTitleHeight;
  paste(screen, view, x, y);
  draw_text(screen, title, x, y - 8, kTextHeight, title_colour);
  draw_text(screen, note, x + kViewWidth - text_width(note, kTextHeight), y - 8, kTextHeight,
            note_colour);
}

void draw_legend(Image& screen, std::span<const VirtualCamera, kCameraCount> cameras,
                 double seconds) {
  const std::pair<std::string, Colour> keys[] = {{"seen by " + cameras[0].name, cameras[0].colour},
                                                 {"by " + cameras[1].name, cameras[1].colour},
                                                 {"by both", kSeenByBoth},
                                                 {"tracked unseen", kDim}};
  const float y = screen.height - 10;
  float x = kGap;
  for (const auto& [text, colour] : keys) {
    draw_box(screen, {x, y - 11, x + 9, y + 2}, {colour, 2});
    draw_text(screen, text, x + 16, y, kTextHeight, kDim);
    x += text_width(text, kTextHeight) + 36;
  }
  const std::string rest = fmt::format("dots: the other's view, as learned     {:.1f} s", seconds);
  draw_text(screen, rest, screen.width - kGap - text_width(rest, kTextHeight), y, kTextHeight,
            kDim);
}

}  // namespace

Image draw_screen(std::span<const VirtualCamera, kCameraCount> cameras,
                  std::span<const Moment, kCameraCount> moments, double seconds) {
  Image screen(2 * kViewWidth + 3 * kGap, kCameraCount * kRowHeight + kLegendHeight, kBackground);
  for (int i = 0; i < kCameraCount; ++i) {
    const VirtualCamera &camera = cameras[i], &peer = cameras[1 - i];
    const Moment& moment = moments[i];

    Image view = moment.clear_view;
    camera.obstruct(view);
    for (const Detection& detection : moment.alone) draw_box(view, detection.box, {camera.colour});
    place(screen, view, 0, i, camera.name + " alone: " + people(moment.alone.size()), camera.colour,
          "", kDim);

    view = moment.clear_view;
    camera.obstruct(view, 0.35F);
    fill_box(view, camera.hidden, {}, 0.35F);
    draw_fused(view, moment, camera.colour, peer.colour);
    const std::string counts =
        fmt::format("{} in, {} out", moment.crossings.in, moment.crossings.out);
    counting::draw_shape(view, moment.line, counts, {1, 1}, kLine);
    place(screen, view, 1, i, camera.name + " fused: " + people(moment.fused.size()), camera.colour,
          progress_of(moment, peer), peer.colour);
  }
  draw_legend(screen, cameras, seconds);
  return screen;
}

}  // namespace ocelli::demo
