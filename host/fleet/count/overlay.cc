#include "host/fleet/count/overlay.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ocelli::counting {
namespace {

constexpr Colour kLineColour{255, 221, 51}, kZoneColour{64, 224, 208}, kGridColour{90, 140, 230};

int text_height(const Image& image) { return std::max(9, image.height / 55); }

Point scale_of(const Image& image, const Camera& camera) {
  return {1.0F * image.width / camera.frame.width, 1.0F * image.height / camera.frame.height};
}

Point scaled(Point p, Point scale) { return {p.x * scale.x, p.y * scale.y}; }

Box scaled(const Box& box, Point scale) {
  return {scale.x * box.x1, scale.y * box.y1, scale.x * box.x2, scale.y * box.y2};
}

void draw_segment(Image& image, Point from, Point to, const Stroke& stroke) {
  draw_line(image, from.x, from.y, to.x, to.y, stroke);
}

// From the middle of the line, to the right of someone who walks along it.
void draw_arrow(Image& image, Point from, Point to, const Stroke& stroke) {
  const Point along =
      (2.5F * text_height(image) / std::sqrt(dot(to - from, to - from))) * (to - from);
  const Point right = {-along.y, along.x}, middle = 0.5F * (from + to), tip = middle + right;
  draw_segment(image, middle, tip, stroke);
  for (const float side : {-0.25F, 0.25F})
    draw_segment(image, tip, tip - 0.35F * right + side * along, stroke);
}

void draw_object(Image& image, const Setup& setup, const fusion::SeenObject& object,
                 size_t camera) {
  const Box box = scaled(object.detection.box, scale_of(image, setup.cameras[camera]));
  const Colour colour = palette(static_cast<int>(object.id));
  const bool is_mine = std::ranges::count(object.cameras, camera) > 0;
  draw_box(image, box, {colour, object.cameras.empty() ? 1 : 2, !is_mine});
  std::string caption = object.id == 0 ? "by" : fmt::format("#{:03}", object.id % 1000);
  if (setup.has_classes) caption = setup.label(object.detection.label) + " " + caption;
  for (const uint16_t source : object.cameras) {
    if (setup.cameras.size() > 1) caption += fmt::format(" {}", source + 1);
  }
  draw_caption(image, box, caption, std::max(8, image.height / 70), colour);
}

}  // namespace

Image still_of(const Camera& camera, int width, int height) {
  const float scale =
      std::min({1.0F, 1.0F * width / camera.frame.width, 1.0F * height / camera.frame.height});
  width = quantise(scale * camera.frame.width, 16, width);
  height = quantise(scale * camera.frame.height, 16, height);
  constexpr uint8_t kBlank = 48;
  if (camera.still.pixels.empty()) return {width, height, kBlank};
  return resized(camera.still.view(), camera.still.view().bounds(), width, height);
}

void draw_shape(Image& image, const fusion::Shape& shape, const std::string& caption, Point scale,
                Colour colour) {
  const Stroke stroke = {colour, std::max(2, image.height / 360)};
  const auto point = [&](int i) { return scaled(shape.points[i % shape.count], scale); };
  for (int i = 0; i < shape.count; ++i) draw_segment(image, point(i), point(i + 1), stroke);
  if (shape.is_line()) draw_arrow(image, point(0), point(1), stroke);
  draw_caption(image, {point(0).x, point(0).y, point(0).x, point(0).y}, caption, text_height(image),
               colour);
}

void draw_peer_grid(Image& image, const fusion::Peer& peer, Point scale, const Stroke& stroke) {
  constexpr int kCells = 8, kSteps = 96;
  const auto mapped = [&](Point p) { return scaled(peer.to_my_pixels(p), scale); };
  const auto is_near = [&](Point p) {
    return peer.to_my_pixels.depth(p) > 0 && dot(mapped(p), mapped(p)) < square(4.0F * image.width);
  };
  for (int line = 0; line < 2 * (kCells + 1); ++line) {
    const int across = line / 2;
    const auto at = [&](int step) {
      const float u = 1.0F * across / kCells, v = 1.0F * step / kSteps;
      return Point{peer.frame.width * (line % 2 == 0 ? u : v),
                   peer.frame.height * (line % 2 == 0 ? v : u)};
    };
    const bool is_edge = across % kCells == 0;
    for (int step = 0; step < kSteps; step += stroke.dashed && !is_edge ? 3 : 1) {
      if (!is_near(at(step)) || !is_near(at(step + 1))) continue;
      draw_segment(image, mapped(at(step)), mapped(at(step + 1)),
                   {stroke.colour, stroke.width + is_edge});
    }
  }
}

void draw_places(Image& image, const Findings& findings, size_t camera,
                 std::span<const fusion::Counts> counts) {
  const std::span<const fusion::PlaceCount> all = findings.site.counts();
  for (const auto& [name, drawn_on, shape] : findings.setup.places) {
    if (drawn_on != camera) continue;
    const auto [in, out, inside] =
        counts[std::ranges::find(all, name, &fusion::PlaceCount::name) - all.begin()];
    const std::string caption = shape.is_line() ? fmt::format("{}: {} in, {} out", name, in, out)
                                                : fmt::format("{}: {} inside", name, inside);
    draw_shape(image, shape, caption, scale_of(image, findings.setup.cameras[camera]),
               shape.is_line() ? kLineColour : kZoneColour);
  }
}

void draw_frame(Image& image, const Findings& findings, const fusion::TrackedFrame& frame,
                std::span<const Detection> detections) {
  const Point scale = scale_of(image, findings.setup.cameras[frame.camera]);
  const auto fuser = findings.site.fuser(frame.camera);
  for (int slot = 0; fuser && slot < fusion::kMaxPeers; ++slot) {
    const fusion::Peer peer = fuser->peer(slot);
    if (peer.state == fusion::PeerState::kCalibrated)
      draw_peer_grid(image, peer, scale, {kGridColour, 1, true});
  }
  for (const Detection& detection : detections) {
    if (detection.score > kClearScore) draw_box(image, scaled(detection.box, scale), {kWhite, 1});
  }
  for (const fusion::SeenObject& object : frame.objects) {
    if (object.id == 0 || object.confirmed)
      draw_object(image, findings.setup, object, frame.camera);
  }
  draw_places(image, findings, frame.camera, frame.counts);
}

}  // namespace ocelli::counting
