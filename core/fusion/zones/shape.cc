#include "core/fusion/zones/shape.h"

namespace ocelli::fusion {
namespace {

float distance_to_edge(Point p, Point a, Point b) {
  const Point edge = b - a;
  const float along = std::clamp(dot(p - a, edge) / (dot(edge, edge) + 1e-9F), 0.0F, 1.0F);
  const Point gap = p - a - along * edge;
  return root(dot(gap, gap));
}

}  // namespace

float Shape::depth(Point p) const {
  if (is_line()) {
    const Point edge = points[1] - points[0];
    return cross(edge, p - points[0]) / root(dot(edge, edge));
  }
  bool inside = false;
  float nearest = 1e9F;
  for (int i = 0; i < count; ++i) {
    const Point a = points[i], b = points[(i + 1) % count];
    if ((a.y > p.y) != (b.y > p.y) && (cross(b - a, p - a) > 0) == (b.y > a.y)) inside = !inside;
    nearest = std::min(nearest, distance_to_edge(p, a, b));
  }
  return inside ? nearest : -nearest;
}

bool Shape::spans(Point from, Point to) const {
  return cross(to - from, points[0] - to) * cross(to - from, points[1] - to) <= 0;
}

Status Shape::check() const {
  if (count < 2 || count > kMaxPoints)
    return OCELLI_ERROR(kInvalidArgument, "a line has 2 points, and a zone 3 to 12");
  float extent = 0;
  for (int i = 1; i < count; ++i) {
    const Point a = points[i - 1] - points[0], b = points[i] - points[0];
    extent += is_line() ? dot(b, b) : magnitude(cross(a, b));
  }
  const bool has_extent = extent > 0 && extent < 1e18F;
  return has_extent ? Status() : OCELLI_ERROR(kInvalidArgument, "the line or zone has no extent");
}

bool Shape::fits(FrameSize frame) const {
  return in_pixels_of(frame, {points, static_cast<size_t>(count)});
}

bool in_pixels_of(FrameSize frame, Span<const Point> points) {
  Box extent = {points[0].x, points[0].y, points[0].x, points[0].y};
  for (const Point& p : points) extent = enclosing(extent, {p.x, p.y, p.x, p.y});
  return std::max(extent.x2, extent.y2) > 1 && std::min(extent.x2, extent.y2) >= 0 &&
         extent.x1 <= static_cast<float>(frame.width) &&
         extent.y1 <= static_cast<float>(frame.height);
}

}  // namespace ocelli::fusion
