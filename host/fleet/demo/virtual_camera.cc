#include "host/fleet/demo/virtual_camera.h"

#include "host/media/mat.h"

namespace ocelli::demo {
namespace {

using Corners = std::array<cv::Point2f, 4>;  // clockwise from the top left

// `corners` are in vtest.avi's 768x576 pixels.
Homography looking_at(Corners corners, int footage_width, int footage_height) {
  for (cv::Point2f& corner : corners) {
    corner = {corner.x * footage_width / 768, corner.y * footage_height / 576};
  }
  const Corners view = {{{0, 0}, {kViewWidth, 0}, {kViewWidth, kViewHeight}, {0, kViewHeight}}};
  const cv::Mat matrix = cv::getPerspectiveTransform(view.data(), corners.data());
  Homography homography;
  std::copy_n(matrix.ptr<double>(), 9, homography.m);
  return homography;
}

}  // namespace

Image VirtualCamera::clear_view(const Image& footage) const {
  Image view(kViewWidth, kViewHeight);
  cv::warpPerspective(as_mat(footage), as_mat(view), cv::Matx33f(to_footage.m),
                      {kViewWidth, kViewHeight}, cv::INTER_LINEAR | cv::WARP_INVERSE_MAP);
  return view;
}

void VirtualCamera::obstruct(Image& view, float opacity) const {
  // A wall of pale blocks. A detector takes a dark upright bar for a coat.
  constexpr int kLength = 40, kCourse = 18;
  const cv::Rect place(hidden.x1, hidden.y1, hidden.width(), hidden.height());
  cv::Mat wall(place.size(), CV_8UC3, cv::Scalar(150, 144, 134));
  for (int row = 0; row * kCourse < place.height; ++row) {
    for (int x = -(row % 2) * kLength / 2; x < place.width; x += kLength) {
      const int shade = (row * 7 + (x + kLength) / 4) % 5 * 4;
      cv::rectangle(wall, cv::Rect(x, row * kCourse, kLength - 2, kCourse - 2),
                    cv::Scalar(184 + shade, 174 + shade, 158 + shade), cv::FILLED);
    }
  }
  cv::Mat behind = as_mat(view)(place);
  cv::addWeighted(behind, 1 - opacity, wall, opacity, 0, behind);
}

std::array<VirtualCamera, kCameraCount> virtual_cameras(int footage_width, int footage_height) {
  const auto at = [&](const Corners& corners) {
    return looking_at(corners, footage_width, footage_height);
  };
  return {{{"Camera 1",
            palette(1),
            at({{{190, 135}, {735, 70}, {755, 470}, {205, 410}}}),
            {95, 0, 205, kViewHeight}},
           {"Camera 2",
            palette(2),
            at({{{215, 80}, {745, 130}, {725, 405}, {200, 435}}}),
            {255, 0, 410, kViewHeight}}}};
}

}  // namespace ocelli::demo
