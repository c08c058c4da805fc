// The upright boxes around the shapes that labelling tools draw.
#pragma once

#include <span>

#include "core/vision/detection.h"

namespace ocelli::data {

Box box_from_corners(double x1, double y1, double x2, double y2);
Box box_from_size(double left, double top, double width, double height);
Box box_from_centre(double x, double y, double width, double height);

// Around the points x, y, x, y, ...
Box box_around(std::span<const double> coordinates);

// Around a rectangle or an ellipse that is turned about its centre.
Box box_around_turned(const Box& rectangle, double degrees);
Box box_around_ellipse(double x, double y, double radius_x, double radius_y, double degrees);

}  // namespace ocelli::data
