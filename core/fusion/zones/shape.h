// Zones and crossing lines, drawn in one camera's pixels.
#pragma once

#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/fusion/observation.h"

namespace ocelli::fusion {

// Two points make a line, and more make a zone.
struct Shape {
  static constexpr int kMaxPoints = 12;

  Point points[kMaxPoints];
  int32_t count = 0;
  int32_t label = -1;  // the class that it counts, or -1 for all

  bool is_line() const { return count == 2; }
  bool counts(int32_t of_label) const { return label < 0 || label == of_label; }

  // The distance from the outline: positive inside a zone, and on a line's "in" side. That is to
  // the right of someone who walks from its first point to its second, as the picture shows it:
  // downwards over a line drawn from left to right.
  float depth(Point p) const;
  // Whether a step passes between a line's ends, rather than beyond them.
  bool spans(Point from, Point to) const;

  Status check() const;
  // Points in shares of the frame, or in another resolution's pixels, would count nothing.
  bool fits(FrameSize frame) const;
};

// Whether some of the points' extent is in the frame, and they are not shares of it.
bool in_pixels_of(FrameSize frame, Span<const Point> points);

// Where an object meets the ground.
constexpr Point foot_of(const Box& box) { return {box.centre_x(), box.y2}; }

}  // namespace ocelli::fusion
