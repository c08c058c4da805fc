#include "core/vision/preprocessor.h"

#include <algorithm>

namespace ocelli {
namespace {

using nn::ElementType;

uint8_t quantise(float value, const nn::TensorInfo& tensor) {
  const float steps = std::clamp(value / tensor.scale, -1000.0F, 1000.0F);
  const int element = static_cast<int>(steps + (steps < 0 ? -0.5F : 0.5F)) + tensor.zero_point;
  const int lowest = tensor.type == ElementType::kInt8 ? -128 : 0;
  return static_cast<uint8_t>(std::clamp(element, lowest, lowest + 255));
}

void flip_bytes(uint8_t* bytes, int count, uint8_t flip) {
  const size_t flips = SIZE_MAX / 255 * flip;
  uint8_t* const end = bytes + count;
#pragma GCC unroll 4
  for (size_t words = count / sizeof flips; words > 0; --words, bytes += sizeof flips) {
    size_t word;
    __builtin_memcpy(&word, bytes, sizeof word);
    word ^= flips;
    __builtin_memcpy(bytes, &word, sizeof word);
  }
  for (; bytes != end; ++bytes) *bytes ^= flip;
}

}  // namespace

Box fit_window(const Box& frame, Fit fit, int input_width, int input_height) {
  if (fit == Fit::kStretch) return frame;
  const float scale = std::max(frame.width() / input_width, frame.height() / input_height);
  const float half_width = scale * input_width / 2, half_height = scale * input_height / 2;
  return {frame.centre_x() - half_width, frame.centre_y() - half_height,
          frame.centre_x() + half_width, frame.centre_y() + half_height};
}

Status Preprocessor::init(const Preprocessing& preprocessing, const nn::TensorInfo& input) {
  if ((input.channels != 1 && input.channels != 3) || input.type == ElementType::kInt32) {
    return OCELLI_ERROR(kInvalidArgument, "the model's input is not an image of 1 or 3 channels");
  }
  if (preprocessing.fit > Fit::kLetterbox)
    return OCELLI_ERROR(kInvalidArgument, "the fit is unknown");
  if (preprocessing.padding > 255)
    return OCELLI_ERROR(kInvalidArgument, "the padding must be from 0 to 255");
  input_ = input;
  padding_ = preprocessing.padding;
  for (int channel = 0; channel < input.channels; ++channel) {
    const float mean = preprocessing.mean[channel], deviation = preprocessing.deviation[channel];
    if (!within(deviation, 1e-6F, 1e6F) || !within(mean, -1e6F, 1e6F)) {
      return OCELLI_ERROR(kInvalidArgument,
                          "the mean must be a number, and the deviation a positive one");
    }
    gain_[channel] = 1 / (255 * deviation);
    bias_[channel] = -mean / deviation;
  }
  if (input.type == ElementType::kFloat32) return {};
  if (!(input.scale > 0)) return OCELLI_ERROR(kInvalidArgument, "the model's input has no scale");

  by_table_ = false;
  flip_ = quantise(normalised(0, 0), input);
  for (int channel = 0; channel < input.channels; ++channel) {
    for (int level = 0; level < 256; ++level) {
      table_[channel][level] = quantise(normalised(channel, level), input);
      by_table_ = by_table_ || table_[channel][level] != (level ^ flip_);
    }
  }
  return {};
}

void Preprocessor::aim(const ImageView& image, const Box& window) {
  resampler_ = Resampler(image, window, input_.width, input_.height, input_.channels, padding_);
}

void Preprocessor::row(int y, void* destination) const {
  auto* bytes = static_cast<uint8_t*>(destination);
  const int count = input_.width * input_.channels;
  resampler_.row(y, bytes);
  if (input_.type == ElementType::kFloat32) {
    // Backwards, since the floats grow over the levels.
    for (int i = count - 1; i >= 0; --i) {
      const float value = normalised(i % input_.channels, bytes[i]);
      __builtin_memcpy(bytes + i * sizeof value, &value, sizeof value);
    }
  } else if (!by_table_) {
    flip_bytes(bytes, count, flip_);
  } else if (input_.channels == 1) {
    for (int i = 0; i < count; ++i) bytes[i] = table_[0][bytes[i]];
  } else {
    for (uint8_t* const end = bytes + count; bytes != end; bytes += 3) {
      const uint8_t red = table_[0][bytes[0]], green = table_[1][bytes[1]],
                    blue = table_[2][bytes[2]];
      bytes[0] = red;
      bytes[1] = green;
      bytes[2] = blue;
    }
  }
}

}  // namespace ocelli
