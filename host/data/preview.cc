#include "host/data/preview.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/progress.h"
#include "host/media/drawing.h"
#include "host/media/drawn.h"

namespace ocelli {
namespace {

constexpr int kLongestSide = 1600;
constexpr size_t kMostCaptions = 40;
constexpr Stroke kUnscored{{160, 160, 160}, 2, true};

Image drawn(const Sample& sample, const std::vector<std::string>& labels) {
  Image image = fitted(read_image(sample.image), kLongestSide);
  const float scale = 1.0F * image.width / sample.width;
  const auto scaled = [&](const Box& box) {
    return Box{box.x1 * scale, box.y1 * scale, box.x2 * scale, box.y2 * scale};
  };
  for (const Box& region : sample.ignored) draw_box(image, scaled(region), kUnscored);
  for (const Object& object : sample.objects) {
    const Colour colour = palette(object.label);
    draw_box(image, scaled(object.box), {colour, 2, object.difficult});
    if (sample.objects.size() > kMostCaptions) continue;
    draw_caption(image, scaled(object.box), labels[object.label], std::max(7, image.width / 80),
                 colour);
  }
  return image;
}

}  // namespace

Image fitted(const Image& image, int longest_side) {
  const double scale = 1.0 * longest_side / std::max(image.width, image.height);
  if (scale >= 1) return image;
  return resized(image.view(), image.view().bounds(), std::max<int>(1, image.width * scale),
                 std::max<int>(1, image.height * scale));
}

int draw_samples(const Dataset& dataset, const std::filesystem::path& folder, int count) {
  std::vector<const Sample*> present;
  for (const Sample& sample : dataset.samples) {
    if (!sample.image.empty()) present.push_back(&sample);
  }
  count = std::min<int64_t>(count, std::ssize(present));
  Progress progress("Drawing", count);
  for (int i = 0; i < count; ++i) {
    const Sample& sample = *present[i * present.size() / count];
    // The prefix keeps namesakes apart.
    const std::string name =
        fmt::format("{}-{}-{}.jpg", name_of(sample.split), i + 1, sample.image.stem().string());
    write_drawing(free_name(folder / name, &kDrawingOutput), drawn(sample, dataset.labels));
    progress.advance();
  }
  return count;
}

}  // namespace ocelli
