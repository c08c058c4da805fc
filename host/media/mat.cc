#include "host/media/mat.h"

#include "host/media/image_header.h"

namespace ocelli {
namespace {

struct Range {
  double least = 0, most = 0;
};

Range range_of(const cv::Mat& picture) {
  Range range;
  cv::minMaxLoc(picture.reshape(1), &range.least, &range.most);
  return range;
}

// The samples that become black and white.
Range display_range(const cv::Mat& picture) {
  constexpr double kWhite16 = 65535;
  // A median filter keeps a sensor's few stuck pixels from setting the range.
  cv::Mat filtered;
  cv::medianBlur(picture, filtered, 3);
  Range range = range_of(filtered);
  if (range.least == range.most) range = range_of(picture);
  // A photo that fills most of its 16 bits keeps its tones, and so gives what its 8-bit copy would.
  const double span = range.most - range.least;
  if (picture.depth() == CV_16U && (span > kWhite16 / 2 || span == 0)) return {0, kWhite16};
  return span > 0 ? range : Range{0, 1};
}

cv::Mat in_8_bits(cv::Mat picture) {
  if (picture.depth() == CV_8U) return picture;
  if (picture.depth() != CV_16U) {
    picture.convertTo(picture, CV_32F);
    // Maps and thermal mosaics hold NaN where they have no data.
    cv::Mat samples = picture.reshape(1);
    cv::Mat known;
    cv::inRange(samples, -FLT_MAX, FLT_MAX, known);
    double least = 0;
    cv::minMaxLoc(samples, &least, nullptr, nullptr, nullptr, known);
    samples.setTo(least, ~known);
  }
  const Range range = display_range(picture);
  const double gain = 255 / (range.most - range.least);
  picture.convertTo(picture, CV_8U, gain, -range.least * gain);
  return picture;
}

}  // namespace

Image from_mat(const cv::Mat& picture) {
  Image image(picture.cols, picture.rows);
  cv::cvtColor(in_8_bits(picture), as_mat(image),
               picture.channels() == 1 ? cv::COLOR_GRAY2RGB : cv::COLOR_BGR2RGB);
  return image;
}

Image upright(Image stored, int orientation) {
  const ImageHeader turn{.orientation = orientation};
  if (turn.sideways()) {
    Image turned(stored.height, stored.width);
    cv::transpose(as_mat(stored), as_mat(turned));
    stored = std::move(turned);
  }
  if (turn.mirrored()) cv::flip(as_mat(stored), as_mat(stored), 1);
  if (turn.upside_down()) cv::flip(as_mat(stored), as_mat(stored), 0);
  return stored;
}

}  // namespace ocelli
