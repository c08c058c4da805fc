#include "host/media/drawing.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "host/base/resources.h"
#include "host/media/mat.h"
#include "host/media/modules/typesetter.h"

namespace ocelli {
namespace {

cv::Scalar scalar(Colour colour) { return cv::Scalar(colour.red, colour.green, colour.blue); }

cv::Point point(float x, float y) {
  constexpr float kFar = 1e5F;
  return {cvRound(std::clamp(x, -kFar, kFar)), cvRound(std::clamp(y, -kFar, kFar))};
}

Lettering typeset(const std::string& text, int height) {
  static auto* const set = load_function<Typeset>("typesetter.so", "ocelli_typeset");
  return set(text, height);
}

// `start` is the first pixel on the baseline.
void draw_lettering(Image& image, const Lettering& line, cv::Point start, Colour colour) {
  const cv::Rect whole(start.x, start.y + 1 - line.baseline, line.width, line.height);
  const cv::Rect shown = whole & cv::Rect(0, 0, image.width, image.height);
  const uint8_t paint[3] = {colour.red, colour.green, colour.blue};
  for (int y = shown.y; y < shown.br().y; ++y) {
    for (int x = shown.x; x < shown.br().x; ++x) {
      const int ink = line.ink[(y - whole.y) * line.width + x - whole.x];
      uint8_t* pixel = &image.pixels[3 * (static_cast<size_t>(y) * image.width + x)];
      for (int c = 0; c < 3; ++c) pixel[c] += (paint[c] - pixel[c]) * ink / 255;
    }
  }
}

}  // namespace

Colour palette(int index) {
  static constexpr std::array<Colour, 12> kColours = {{{64, 224, 112},
                                                       {255, 176, 32},
                                                       {72, 184, 255},
                                                       {255, 104, 168},
                                                       {240, 232, 72},
                                                       {176, 136, 255},
                                                       {255, 104, 88},
                                                       {72, 232, 224},
                                                       {184, 232, 96},
                                                       {255, 200, 160},
                                                       {232, 128, 255},
                                                       {168, 200, 232}}};
  return kColours[static_cast<unsigned>(index) % kColours.size()];
}

void draw_line(Image& image, float x1, float y1, float x2, float y2, const Stroke& stroke) {
  const cv::Point2f from = point(x1, y1), along = point(x2, y2) - point(x1, y1);
  // An odd number of pieces, of which the first and last are drawn.
  const int pieces = stroke.dashed ? cvRound(cv::norm(along) / (2 + 2 * stroke.width)) | 1 : 1;
  for (int piece = 0; piece < pieces; piece += 2) {
    cv::line(as_mat(image), from + along * piece / pieces, from + along * (piece + 1) / pieces,
             scalar(stroke.colour), stroke.width, x1 == x2 || y1 == y2 ? cv::LINE_8 : cv::LINE_AA);
  }
}

void draw_box(Image& image, const Box& box, const Stroke& stroke) {
  const float right = box.x2 - 1, bottom = box.y2 - 1;
  for (const float y : {box.y1, bottom}) draw_line(image, box.x1, y, right, y, stroke);
  for (const float x : {box.x1, right}) draw_line(image, x, box.y1, x, bottom, stroke);
}

void draw_dot(Image& image, float x, float y, float radius, Colour colour) {
  cv::circle(as_mat(image), point(x, y), cvRound(radius), scalar(colour), cv::FILLED, cv::LINE_AA);
}

void fill_box(Image& image, const Box& box, Colour colour, float opacity) {
  const Box inside = intersection(box, image.view().bounds());
  if (inside.empty()) return;
  cv::Mat area = as_mat(image)(cv::Rect(point(inside.x1, inside.y1), point(inside.x2, inside.y2)));
  if (area.empty()) return;
  cv::addWeighted(area, 1 - opacity, cv::Mat(area.size(), CV_8UC3, scalar(colour)), opacity, 0,
                  area);
}

void paste(Image& image, const Image& part, int x, int y) {
  const cv::Rect place =
      cv::Rect(x, y, part.width, part.height) & cv::Rect(0, 0, image.width, image.height);
  if (!place.empty()) as_mat(part)(place - cv::Point(x, y)).copyTo(as_mat(image)(place));
}

void draw_text(Image& image, const std::string& text, float x, float y, int height, Colour colour) {
  draw_lettering(image, typeset(text, height), point(x, y), colour);
}

int text_width(const std::string& text, int height) { return typeset(text, height).width; }

void draw_caption(Image& image, const Box& box, const std::string& text, int height,
                  Colour colour) {
  const Lettering line = typeset(text, height);
  const float margin = std::ceil(height * 0.3F);
  const float width = line.width + 2 * margin, tall = height + 2 * margin + 1;
  const float x = std::max(std::min(box.x1 - 1, image.width - width), 0.0F);
  const float y = std::max(box.y1 - tall, 0.0F);
  fill_box(image, {x, y, x + width, y + tall}, colour);
  draw_lettering(image, line, point(x + margin, y + margin + height - 1), {16, 16, 16});
}

void draw_detections(Image& image, std::span<const Detection> detections,
                     std::span<const std::string> labels) {
  constexpr size_t kCrowd = 20;
  const int unit = std::clamp(std::max(image.width, image.height) / 700, 1, 8);
  // The best go on top.
  for (auto it = detections.rbegin(); it != detections.rend(); ++it) {
    const bool small = it->box.area() < 900.0F * unit * unit;
    draw_box(image, it->box, {palette(it->label), small ? (unit + 1) / 2 : 2 * unit});
  }
  if (detections.size() > kCrowd) return;
  for (auto it = detections.rbegin(); it != detections.rend(); ++it) {
    const std::string text = fmt::format("{} {:.2f}", labels[it->label], it->score);
    draw_caption(image, it->box, text, 9 * unit, palette(it->label));
  }
}

void draw_tiles(Image& image, const TileGrid& tiles) {
  const int width = 1 + image.width / 2000;
  for (int i = 0; i < tiles.count(); ++i) {
    // Neighbours differ in colour, and are set in by different amounts so that shared edges show.
    const int kind = i % tiles.columns() % 2 + i / tiles.columns() % 2 * 2;
    const float inset = 2 * kind * width;
    const Box window = tiles.window(i);
    draw_box(image, {window.x1 + inset, window.y1 + inset, window.x2 - inset, window.y2 - inset},
             {palette(8 + kind), width, true});
  }
}

}  // namespace ocelli
