// Two cameras cut from one video, each with a perspective and a blind spot of its own.
#pragma once

#include <array>
#include <string>

#include "core/base/matrix.h"
#include "host/media/drawing.h"

namespace ocelli::demo {

constexpr int kCameraCount = 2;
constexpr int kViewWidth = 480, kViewHeight = 288;

struct VirtualCamera {
  std::string name;
  Colour colour;
  Homography to_footage;  // from its own pixels. Fusion is never told
  Box hidden;             // in its own pixels

  // What it would see if nothing were in the way.
  Image clear_view(const Image& footage) const;

  // Puts the obstacle in. Below an opacity of 1, a viewer can see what the camera cannot.
  void obstruct(Image& view, float opacity = 1) const;
};

// Aimed at the road in OpenCV's vtest.avi, and at the same part of footage of another size.
std::array<VirtualCamera, kCameraCount> virtual_cameras(int footage_width, int footage_height);

}  // namespace ocelli::demo
