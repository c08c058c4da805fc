// Between Image and OpenCV's matrices, for the few files that call OpenCV.
#pragma once

#include <opencv2/imgproc.hpp>

#include "host/media/image.h"

namespace ocelli {

// Shares the pixels, so it is RGB. OpenCV has no read-only matrix: keep a const image's unwritten.
inline cv::Mat as_mat(const Image& image) {
  return {image.height, image.width, CV_8UC3, const_cast<uint8_t*>(image.pixels.data())};
}

inline cv::Mat to_bgr(const Image& image) {
  cv::Mat bgr;
  cv::cvtColor(as_mat(image), bgr, cv::COLOR_RGB2BGR);
  return bgr;
}

// From grey or BGR, of any depth. Samples of more than 8 bits are scaled by their range, since a
// thermal camera or a 12-bit sensor fills only a sliver of 16 bits.
Image from_mat(const cv::Mat& picture);

// Turns and flips a stored picture as its EXIF code, from 1 to 8, says.
Image upright(Image stored, int orientation);

}  // namespace ocelli
