#include "host/train/crops.h"

#include <algorithm>
#include <cmath>

#include "core/vision/tiling.h"
#include "host/base/error.h"

namespace ocelli::train {
namespace {

constexpr float kSmallShare = 0.06F;   // of the frame's side: 13 pixels at 224
constexpr double kCommonClass = 0.05;  // share of the objects

constexpr float kFindableSize = 16;  // the smallest class's, in input pixels

float size_of(const Object& object) { return std::sqrt(object.box.area()); }

float quantile(std::vector<float> values, double share) {
  if (values.empty()) return 0;
  const auto nth = values.begin() + static_cast<ptrdiff_t>(share * values.size());
  std::ranges::nth_element(values, nth);
  return *nth;
}

float median(std::vector<float> values) { return quantile(std::move(values), 0.5); }

// The root of the mean box area or, given each class's usual size, the median relative to that.
std::optional<float> size_in(const Sample& sample, std::span<const float> label_sizes) {
  if (sample.objects.empty()) return std::nullopt;
  double area = 0;
  std::vector<float> sizes;
  for (const Object& object : sample.objects) {
    area += object.box.area();
    if (!label_sizes.empty()) sizes.push_back(size_of(object) / label_sizes[object.label]);
  }
  return std::max<float>(1,
                         sizes.empty() ? std::sqrt(area / sample.objects.size()) : median(sizes));
}

std::vector<float> sizes_by_frame(std::span<const Sample> samples,
                                  std::span<const float> label_sizes) {
  std::vector<float> sizes;
  for (const Sample& sample : samples) {
    if (const auto size = size_in(sample, label_sizes)) sizes.push_back(*size);
  }
  return sizes;
}

}  // namespace

bool has_small_objects(std::span<const Sample> samples) {
  std::vector<float> shares;
  for (const Sample& sample : samples) {
    for (const Object& object : sample.objects) {
      shares.push_back(size_of(object) / std::sqrt(1.0F * sample.width * sample.height));
    }
  }
  return median(shares) < kSmallShare;
}

void describe_tiling_by_frame(std::span<const Sample> samples, float target_size,
                              Description& description) {
  description.tiling = {.target_size = target_size,
                        .object_size = median(sizes_by_frame(samples, {}))};
}

void describe_tiling_by_class(std::span<const Sample> samples, std::optional<float> target_size,
                              Description& description) {
  std::vector<float> all;
  std::vector<std::vector<float>> by_label(description.labels.size());
  for (const Sample& sample : samples) {
    for (const Object& object : sample.objects) {
      all.push_back(size_of(object));
      by_label[object.label].push_back(all.back());
    }
  }
  const float overall = median(all);
  float smallest = 1;
  for (const auto& sizes : by_label) {
    description.label_sizes.push_back(sizes.empty() ? 1 : median(sizes) / overall);
    if (sizes.size() >= kCommonClass * all.size())
      smallest = std::min(smallest, description.label_sizes.back());
  }

  TilingPrior& prior = description.tiling;
  prior.estimate = std::ranges::any_of(samples, [&](const Sample& sample) {
    return sample.width * sample.height != samples[0].width * samples[0].height;
  });
  // The detector searches upwards from the prior, so that has to be near the smallest size.
  prior.object_size =
      quantile(sizes_by_frame(samples, description.label_sizes), prior.estimate ? 0.1 : 0.5);
  prior.target_size = target_size.value_or(std::min(prior.object_size, kFindableSize / smallest));
}

std::vector<Box> windows_of(const Sample& sample, const Description& description, int width,
                            int height) {
  const TilingPrior& prior = description.tiling;
  if (!prior.enabled())
    return {{0, 0, static_cast<float>(sample.width), static_cast<float>(sample.height)}};
  float size = prior.object_size;
  if (prior.estimate || !measures_size(description.head)) {
    size = size_in(sample, description.label_sizes).value_or(size);
  }
  TileGrid grid;
  throw_if_failed(validate(prior, width, height));
  throw_if_failed(TileGrid::lay(sample.width, sample.height, width, height, prior, size, grid));
  std::vector<Box> windows(grid.count());
  for (int i = 0; i < grid.count(); ++i) windows[i] = grid.window(i);
  return windows;
}

}  // namespace ocelli::train
