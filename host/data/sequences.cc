#include "host/data/sequences.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/data/paths.h"
#include "host/media/image.h"

namespace ocelli::data {
namespace {

// Numbered pictures with no telling name are compared in a few pairs of neighbours.
constexpr size_t kFewestToCompare = 10, kPairs = 3;
constexpr int kThumbnailSide = 16;
// Between those of neighbouring frames and of unrelated photographs; see docs/results/data.md.
constexpr double kNeighbourCorrelation = 0.8;

struct NumberedName {
  std::string prefix;
  double number;
  bool names_a_frame;
};

std::optional<NumberedName> numbered(const Sample& sample) {
  const std::string source = source_name(sample);
  // Roboflow turns the dot before the extension into an underscore.
  const bool roboflow = source != sample.image.filename();
  const std::string stem = source.substr(0, source.rfind(roboflow ? '_' : '.'));
  const size_t start = stem.size() - trailing_digits(stem).size();
  const std::optional<double> number = to_number(stem.substr(start));
  if (!number) return std::nullopt;
  const std::string prefix = stem.substr(0, start), lower = lower_case(prefix);
  // NAME-000123 is from `detect --save-labels`, and NAME_mp4-12 from Roboflow.
  const bool saved = prefix.ends_with('-') && stem.size() - start >= 6;
  const bool told =
      std::ranges::any_of(std::array{"frame", "mp4", "_mov", "_avi"},
                          [&](const char* word) { return lower.find(word) != lower.npos; });
  return NumberedName{prefix, *number, saved || told};
}

// Grey levels with their mean taken off, scaled to length 1. All 0 for a flat picture.
std::vector<double> thumbnail_of(const Sample& sample) {
  const Image whole = read_image(sample.image);
  const Image small = resized(whole.view(), whole.view().bounds(), kThumbnailSide, kThumbnailSide);
  std::vector<double> grey(small.pixels.size() / 3);
  for (size_t i = 0; i < small.pixels.size(); ++i) grey[i / 3] += small.pixels[i];
  const double mean = std::reduce(grey.begin(), grey.end()) / grey.size();
  for (double& value : grey) value -= mean;
  const double length = std::sqrt(std::inner_product(grey.begin(), grey.end(), grey.begin(), 0.0));
  for (double& value : grey) value /= std::max(length, 1.0);
  return grey;
}

bool neighbours_look_alike(std::span<const Sample> samples, std::span<const size_t> run) try {
  if (run.size() < kFewestToCompare) return false;
  size_t alike = 0;
  for (size_t pair = 0; pair < kPairs && alike <= kPairs / 2 && pair - alike <= kPairs / 2;
       ++pair) {
    const size_t at = (2 * pair + 1) * run.size() / (2 * kPairs);
    const std::vector<double> a = thumbnail_of(samples[run[at - 1]]),
                              b = thumbnail_of(samples[run[at]]);
    alike += std::inner_product(a.begin(), a.end(), b.begin(), 0.0) > kNeighbourCorrelation;
  }
  return alike > kPairs / 2;
} catch (const Error&) {
  return false;  // a damaged picture is reported where it is used
}

}  // namespace

std::string source_name(const Sample& sample) {
  const std::string name = sample.image.filename();
  return name.substr(0, name.find(".rf."));
}

std::map<std::string, std::vector<size_t>> sequences_in(std::span<const Sample> samples,
                                                        std::span<const size_t> indices) {
  struct Run {
    std::string name;
    bool named_as_frames = false;
    std::vector<std::pair<double, size_t>> frames;
  };
  std::map<std::string, std::vector<size_t>> sequences;
  std::map<std::string, Run> runs;
  for (const size_t i : indices) {
    const Sample& sample = samples[i];
    if (!sample.group.empty()) {
      sequences[sample.group].push_back(i);
    } else if (const std::optional<NumberedName> name = numbered(sample)) {
      const std::string tail = fmt::format("{} {}x{}", name->prefix, sample.width, sample.height);
      Run& run = runs[sample.image.parent_path() / tail];
      run.name = tail;
      run.named_as_frames |= name->names_a_frame;
      run.frames.emplace_back(name->number, i);
    }
  }
  // A name holds no folder, so that a set is split in the same way wherever it lies.
  size_t count = 0;
  for (auto& [path, run] : runs) {
    std::ranges::sort(run.frames);
    std::vector<size_t> frames;
    frames.reserve(run.frames.size());
    for (const auto& [number, i] : run.frames) frames.push_back(i);
    if (frames.size() < 2 || !(run.named_as_frames || neighbours_look_alike(samples, frames)))
      continue;
    sequences[fmt::format("{} {}", run.name, ++count)] = std::move(frames);
  }
  return sequences;
}

}  // namespace ocelli::data
