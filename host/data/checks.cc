#include "host/data/checks.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <fstream>
#include <tuple>

#include "host/base/error.h"
#include "host/base/progress.h"
#include "host/base/text.h"
#include "host/media/image.h"
#include "host/media/image_header.h"

namespace ocelli::data {
namespace {

// Tools round, and differ on whether pixels count from 0 or 1.
constexpr float kSlackPixels = 1.01F;

bool is_in_corner(const Box& box) { return std::max(box.x2, box.y2) <= kLargestFraction; }

auto key_of(const Annotation& annotation) {
  return std::tie(annotation.label, annotation.box.x1, annotation.box.y1, annotation.box.x2,
                  annotation.box.y2);
}

// As KITTI, HIT-UAV and VisDrone name them.
bool names_ignored_regions(const std::string& label) {
  return find_label(std::array<std::string, 2>{"DontCare", "ignored regions"}, label).has_value();
}

// A name pasted from a web page looks the same as the typed one, so it must be the same class.
void use_plain_spaces(std::string& label) {
  for (size_t at = 0; (at = label.find("\u00A0", at)) != std::string::npos;) {
    label.erase(at, 1)[at] = ' ';
  }
  label = std::string(trimmed(label));
}

// East Asian keyboards have a full-width form of each ASCII sign, from U+FF01 to U+FF5E.
std::string in_half_width(std::string text) {
  for (size_t i = 0; i + 2 < text.size(); ++i) {
    if (text[i] != '\xEF' || (text[i + 1] != '\xBC' && text[i + 1] != '\xBD')) continue;
    text.replace(i, 3, 1, static_cast<char>(' ' + (text[i + 1] & 1) * 64 + (text[i + 2] & 63)));
  }
  return text;
}

// Any format is sometimes written in fractions of the picture. In pixels, such boxes would all be
// specks in the top left corner.
void find_fractions(Draft& draft) {
  const auto all_in_corner = [](const RawSample& raw) {
    return std::ranges::all_of(raw.annotations, is_in_corner, &Annotation::box);
  };
  const auto has_fraction = [](const Box& box) {
    return std::ranges::any_of(std::array{box.x1, box.y1, box.x2, box.y2},
                               [](float edge) { return edge != std::floor(edge); });
  };
  std::unordered_set<std::string> files;
  for (const RawSample& raw : draft.samples) {
    if (!raw.fractions && all_in_corner(raw) &&
        std::ranges::any_of(raw.annotations, has_fraction, &Annotation::box)) {
      files.insert(raw.label_file);
    }
  }
  for (RawSample& raw : draft.samples) {
    if (files.contains(raw.label_file) && all_in_corner(raw)) raw.fractions = true;
  }
}

std::vector<std::string> labels_of(Draft& draft) {
  std::set<std::string> used;
  for (const RawSample& raw : draft.samples) {
    for (const Annotation& annotation : raw.annotations) used.insert(annotation.label);
  }
  std::vector<std::string> names = draft.declared_labels, labels;
  names.insert(names.end(), used.begin(), used.end());
  std::set<std::string> seen;
  std::map<std::string, std::string> by_letters;
  for (const std::string& name : names) {
    if (!seen.insert(name).second || names_ignored_regions(name)) continue;
    std::string letters = lower_case(in_half_width(name));
    std::erase_if(letters, [](unsigned char c) { return std::ispunct(c) || std::isspace(c); });
    if (const auto [twin, fresh] = by_letters.emplace(letters, name); !fresh) {
      draft.report("similar classes", "'{}' and '{}' are kept apart", twin->second, name);
    }
    labels.push_back(name);
  }
  return labels;
}

// Clears the sample's image if it cannot be read.
ImageHeader header_of(RawSample& raw, Draft& draft) {
  if (raw.image.empty()) return {raw.width, raw.height};
  std::ifstream file(raw.image, std::ios::binary);
  if (const std::optional<ImageHeader> header = read_image_header(file)) return *header;
  try {
    const Image image = read_image(raw.image);
    return {image.width, image.height};
  } catch (const Error& error) {
    draft.report("unreadable image", "{}; left out with its {} boxes", error.what(),
                 raw.annotations.size());
    raw.image.clear();
    return {raw.width, raw.height};
  }
}

// Brings the boxes into the pixels of the upright picture.
void fit_to_picture(RawSample& raw, const ImageHeader& header, Draft& draft) {
  const auto scale = [&](float x, float y) {
    for (Annotation& annotation : raw.annotations) {
      annotation.box = {annotation.box.x1 * x, annotation.box.y1 * y, annotation.box.x2 * x,
                        annotation.box.y2 * y};
    }
  };
  if (raw.fractions) return scale(std::max(header.width, 1), std::max(header.height, 1));
  if (raw.width <= 0 || raw.height <= 0) return;
  if (raw.width == header.width && raw.height == header.height) return;
  const float x = 1.0F * header.width / raw.width, y = 1.0F * header.height / raw.height;
  const char* remedy = "its boxes are taken as they are";
  if (header.sideways() && raw.width == header.height && raw.height == header.width) {
    for (Annotation& annotation : raw.annotations) annotation.box = header.upright(annotation.box);
    remedy = "its boxes were turned by the EXIF rotation";
  } else if (std::abs(x / y - 1) < 0.01F) {
    scale(x, y);
    remedy = "its boxes were scaled";
  }
  draft.report("wrong image size", "{}: says {}x{}, but {} is {}x{}; {}", raw.label_file.string(),
               raw.width, raw.height, raw.image.filename().string(), header.width, header.height,
               remedy);
}

// The part of the annotation that lies in the picture, if any does.
std::optional<Box> checked_box(const Annotation& annotation, const RawSample& raw,
                               const Sample& sample, Draft& draft) {
  const Box& box = annotation.box;
  const auto report = [&](const char* kind, const char* remedy) {
    const std::string line = annotation.line > 0 ? fmt::format(":{}", annotation.line) : "";
    draft.report(kind, "{}{}: '{}' at ({:g}, {:g})-({:g}, {:g}) in {} ({}x{}); {}",
                 raw.label_file.string(), line, annotation.label, box.x1, box.y1, box.x2, box.y2,
                 raw.name, sample.width, sample.height, remedy);
  };
  if (box.empty() || (!raw.fractions && is_in_corner(box))) {
    report("empty box", "left out");
    return std::nullopt;
  }
  if (sample.width <= 0 || sample.height <= 0) return box;
  const Box inside = intersection(box, {0, 0, 1.0F * sample.width, 1.0F * sample.height});
  if (inside.empty()) {
    report("box out of frame", "wholly outside, so left out");
    return std::nullopt;
  }
  if (std::max({-box.x1, -box.y1, box.x2 - inside.x2, box.y2 - inside.y2}) > kSlackPixels) {
    report("box out of frame", "clipped");
  }
  return inside;
}

void report_repeated_boxes(RawSample& raw, Draft& draft) {
  std::ranges::sort(raw.annotations, {}, key_of);
  const auto twin = std::ranges::adjacent_find(raw.annotations, {}, key_of);
  if (twin == raw.annotations.end()) return;
  draft.report("repeated box", "{}: the same '{}' box twice in {}; both are kept",
               raw.label_file.string(), twin->label, raw.name);
}

}  // namespace

Dataset check(Draft& draft) {
  for (std::string& label : draft.declared_labels) use_plain_spaces(label);
  for (RawSample& raw : draft.samples) {
    for (Annotation& annotation : raw.annotations) use_plain_spaces(annotation.label);
  }
  find_fractions(draft);
  Dataset dataset{labels_of(draft), {}};
  std::unordered_map<std::string, int32_t> numbers;
  for (const std::string& label : dataset.labels) numbers.emplace(label, numbers.size());

  Progress progress("Checking images", std::ssize(draft.samples));
  for (RawSample& raw : draft.samples) {
    const ImageHeader header = header_of(raw, draft);
    fit_to_picture(raw, header, draft);
    Sample sample{raw.image, header.width, header.height, {}, {}, Split::kTrain, raw.group};
    for (const Annotation& annotation : raw.annotations) {
      const std::optional<Box> box = checked_box(annotation, raw, sample, draft);
      if (!box) continue;
      if (const auto number = numbers.find(annotation.label); number == numbers.end()) {
        sample.ignored.push_back(*box);
      } else {
        sample.objects.push_back(
            {*box, number->second, annotation.difficult || annotation.crowd, annotation.crowd});
      }
    }
    report_repeated_boxes(raw, draft);
    if (!raw.split) raw.split = draft.tree.split_of(raw.image);
    if (!raw.split) raw.split = draft.tree.split_of(raw.label_file);
    sample.split = raw.split.value_or(Split::kTrain);
    dataset.samples.push_back(std::move(sample));
    progress.advance();
  }
  return dataset;
}

}  // namespace ocelli::data
