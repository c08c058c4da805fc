// Boxes, lines and text on an image. Coordinates are its pixels, and may lie outside it.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/vision/detection.h"
#include "core/vision/tiling.h"
#include "host/media/image.h"

namespace ocelli {

struct Colour {
  uint8_t red = 0, green = 0, blue = 0;
};

constexpr Colour kWhite{255, 255, 255};

// Bright colours that are easy to tell apart. They repeat after a dozen.
Colour palette(int index);

struct Stroke {
  Colour colour;
  int width = 2;
  bool dashed = false;
};

void draw_line(Image& image, float x1, float y1, float x2, float y2, const Stroke& stroke);
void draw_box(Image& image, const Box& box, const Stroke& stroke);
void draw_dot(Image& image, float x, float y, float radius, Colour colour);
void fill_box(Image& image, const Box& box, Colour colour, float opacity = 1);
void paste(Image& image, const Image& part, int x, int y);

// `height` is that of a capital, and (x, y) the left end of the baseline. The text is UTF-8, in any
// script that an installed font has.
void draw_text(Image& image, const std::string& text, float x, float y, int height, Colour colour);
int text_width(const std::string& text, int height);

// A tab of `colour` with the text, on the box's top edge and inside the image.
void draw_caption(Image& image, const Box& box, const std::string& text, int height, Colour colour);

// Each class in its palette colour, with its name and score unless the picture is crowded.
void draw_detections(Image& image, std::span<const Detection> detections,
                     std::span<const std::string> labels);

void draw_tiles(Image& image, const TileGrid& tiles);

}  // namespace ocelli
