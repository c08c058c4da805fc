#include "host/data/formats/shapes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace ocelli::data {
namespace {

std::array<double, 2> abs_cos_sin(double degrees) {
  const double angle = degrees / 180 * std::numbers::pi;
  return {std::abs(std::cos(angle)), std::abs(std::sin(angle))};
}

}  // namespace

Box box_from_corners(double x1, double y1, double x2, double y2) {
  const auto narrow = [](double value) {
    return std::isnan(value) ? 0.0F : static_cast<float>(std::clamp(value, -1e9, 1e9));
  };
  return {narrow(x1), narrow(y1), narrow(x2), narrow(y2)};
}

Box box_from_size(double left, double top, double width, double height) {
  return box_from_corners(left, top, left + width, top + height);
}

Box box_from_centre(double x, double y, double width, double height) {
  return box_from_corners(x - width / 2, y - height / 2, x + width / 2, y + height / 2);
}

Box box_around(std::span<const double> coordinates) {
  if (coordinates.size() < 2) return {};
  std::array<double, 2> low{INFINITY, INFINITY}, high{-INFINITY, -INFINITY};
  for (size_t i = 0; i < coordinates.size(); ++i) {
    low[i % 2] = std::min(low[i % 2], coordinates[i]);
    high[i % 2] = std::max(high[i % 2], coordinates[i]);
  }
  return box_from_corners(low[0], low[1], high[0], high[1]);
}

Box box_around_turned(const Box& rectangle, double degrees) {
  if (degrees == 0 || rectangle.empty()) return rectangle;
  const auto [cos, sin] = abs_cos_sin(degrees);
  const double width = rectangle.width(), height = rectangle.height();
  return box_from_centre(rectangle.centre_x(), rectangle.centre_y(), width * cos + height * sin,
                         height * cos + width * sin);
}

Box box_around_ellipse(double x, double y, double radius_x, double radius_y, double degrees) {
  if (radius_x <= 0 || radius_y <= 0) return box_from_corners(x, y, x, y);
  const auto [cos, sin] = abs_cos_sin(degrees);
  return box_from_centre(x, y, 2 * std::hypot(radius_x * cos, radius_y * sin),
                         2 * std::hypot(radius_y * cos, radius_x * sin));
}

}  // namespace ocelli::data
