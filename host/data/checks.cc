#include "host/data/checks.h"

#include <algorithm>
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

auto key_of(const Mark& mark) {
  return std::tie(mark.label, mark.box.x1, mark.box.y1, mark.box.x2, mark.box.y2);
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

// Exports often list a picture twice: once for the whole set, and once for its split.
void merge_repeats(Draft& draft) {
  std::unordered_map<std::string, Entry*> first_of;
  std::deque<Entry> merged;
  for (Entry& entry : draft.entries) {
    Entry*& first = first_of[entry.image];
    if (!first || entry.image.empty()) {
      first = &merged.emplace_back(std::move(entry));
      continue;
    }
    if (!std::ranges::equal(first->marks, entry.marks, {}, key_of, key_of)) {
      draft.report("labelled twice", "{}: used the labels in {}, not the different ones in {}",
                   entry.image.string(), first->label_file.string(), entry.label_file.string());
    }
    if (first->split && entry.split && first->split != entry.split) {
      draft.report("duplicate across splits", "{}: listed for {} and {}; used for {} only",
                   entry.image.string(), name_of(*first->split), name_of(*entry.split),
                   name_of(std::max(*first->split, *entry.split)));
    }
    first->split = std::max(first->split, entry.split);
  }
  draft.entries = std::move(merged);
}

std::vector<std::string> labels_of(Draft& draft) {
  std::set<std::string> used;
  for (const Entry& entry : draft.entries) {
    for (const Mark& mark : entry.marks) used.insert(mark.label);
  }
  std::vector<std::string> names = draft.declared_labels, labels;
  names.insert(names.end(), used.begin(), used.end());
  std::set<std::string> seen;
  std::map<std::string, std::string> by_letters;
  for (const std::string& name : names) {
    if (!seen.insert(name).second || names_ignored_regions(name)) continue;
    std::string letters = lower_case(name);
    std::erase_if(letters, [](unsigned char c) { return std::ispunct(c) || std::isspace(c); });
    if (const auto [twin, fresh] = by_letters.emplace(letters, name); !fresh) {
      draft.report("similar classes", "'{}' and '{}' are kept apart", twin->second, name);
    }
    labels.push_back(name);
  }
  return labels;
}

// Clears the entry's image if it cannot be read.
ImageHeader header_of(Entry& entry, Draft& draft) {
  if (entry.image.empty()) {
    draft.report("missing image", "{}: found no picture '{}' for its {} boxes",
                 entry.label_file.string(), entry.name, entry.marks.size());
    return {entry.width, entry.height};
  }
  std::ifstream file(entry.image, std::ios::binary);
  if (const std::optional<ImageHeader> header = read_image_header(file)) return *header;
  try {
    const Image image = read_image(entry.image);
    return {image.width, image.height};
  } catch (const Error& error) {
    draft.report("unreadable image", "{}; left out with its {} boxes", error.what(),
                 entry.marks.size());
    entry.image.clear();
    return {entry.width, entry.height};
  }
}

// Brings the boxes into the pixels of the upright picture.
void fit_to_picture(Entry& entry, const ImageHeader& header, Draft& draft) {
  const auto scale = [&](float x, float y) {
    for (Mark& mark : entry.marks) {
      mark.box = {mark.box.x1 * x, mark.box.y1 * y, mark.box.x2 * x, mark.box.y2 * y};
    }
  };
  if (entry.fractions) return scale(std::max(header.width, 1), std::max(header.height, 1));
  if (entry.width <= 0 || entry.height <= 0) return;
  if (entry.width == header.width && entry.height == header.height) return;
  const float x = 1.0F * header.width / entry.width, y = 1.0F * header.height / entry.height;
  const char* remedy = "its boxes are taken as they are";
  if (header.sideways() && entry.width == header.height && entry.height == header.width) {
    for (Mark& mark : entry.marks) mark.box = header.upright(mark.box);
    remedy = "its boxes were turned by the EXIF rotation";
  } else if (std::abs(x / y - 1) < 0.01F) {
    scale(x, y);
    remedy = "its boxes were scaled";
  }
  draft.report("wrong image size", "{}: says {}x{}, but {} is {}x{}; {}", entry.label_file.string(),
               entry.width, entry.height, entry.image.filename().string(), header.width,
               header.height, remedy);
}

// The part of the mark that lies in the picture, if any does.
std::optional<Box> checked_box(const Mark& mark, const Entry& entry, const Sample& sample,
                               Draft& draft) {
  const Box& box = mark.box;
  const auto report = [&](const char* kind, const char* remedy) {
    const std::string line = mark.line > 0 ? fmt::format(":{}", mark.line) : "";
    draft.report(kind, "{}{}: '{}' at ({:g}, {:g})-({:g}, {:g}) in {} ({}x{}); {}",
                 entry.label_file.string(), line, mark.label, box.x1, box.y1, box.x2, box.y2,
                 entry.name, sample.width, sample.height, remedy);
  };
  if (box.empty()) {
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

void report_repeated_boxes(Entry& entry, Draft& draft) {
  std::ranges::sort(entry.marks, {}, key_of);
  const auto twin = std::ranges::adjacent_find(entry.marks, {}, key_of);
  if (twin == entry.marks.end()) return;
  draft.report("repeated box", "{}: the same '{}' box twice in {}; both are kept",
               entry.label_file.string(), twin->label, entry.name);
}

}  // namespace

Checked check(Draft& draft) {
  for (std::string& label : draft.declared_labels) use_plain_spaces(label);
  for (Entry& entry : draft.entries) {
    for (Mark& mark : entry.marks) use_plain_spaces(mark.label);
  }
  merge_repeats(draft);
  Checked checked{{labels_of(draft), {}}, {}};
  std::unordered_map<std::string, int32_t> numbers;
  for (const std::string& label : checked.dataset.labels) numbers.emplace(label, numbers.size());

  Progress progress("Checking images", std::ssize(draft.entries));
  for (Entry& entry : draft.entries) {
    const ImageHeader header = header_of(entry, draft);
    fit_to_picture(entry, header, draft);
    Sample sample{entry.image, header.width, header.height, {}, {}, Split::kTrain, entry.group};
    for (const Mark& mark : entry.marks) {
      const std::optional<Box> box = checked_box(mark, entry, sample, draft);
      if (!box) continue;
      if (const auto number = numbers.find(mark.label); number == numbers.end()) {
        sample.ignored.push_back(*box);
      } else {
        sample.objects.push_back({*box, number->second, mark.difficult || mark.crowd, mark.crowd});
      }
    }
    report_repeated_boxes(entry, draft);
    checked.dataset.samples.push_back(std::move(sample));
    if (!entry.split) entry.split = draft.tree.split_of(entry.image);
    checked.stated_splits.push_back(entry.split ? entry.split
                                                : draft.tree.split_of(entry.label_file));
    progress.advance();
  }
  return checked;
}

}  // namespace ocelli::data
