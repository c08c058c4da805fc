#include "host/data/draft.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "host/base/progress.h"
#include "host/base/text.h"

namespace ocelli::data {

Box box_from_corners(double x1, double y1, double x2, double y2) {
  const auto narrow = [](double value) { return static_cast<float>(std::clamp(value, -1e9, 1e9)); };
  return {narrow(x1), narrow(y1), narrow(x2), narrow(y2)};
}

Box box_around(std::span<const double> coordinates) {
  if (coordinates.size() < 2) return {};
  std::array<double, 2> low{INFINITY, INFINITY}, high{-INFINITY, -INFINITY};
  for (size_t i = 0; i < coordinates.size(); ++i) {
    low[i % 2] = std::min(low[i % 2], coordinates[i]);
    high[i % 2] = std::max(high[i % 2], coordinates[i]);
  }
  return box_from_corners(low[0], low[1], high[0], high[1]);
}

std::optional<Split> split_in_name(const Path& file) {
  std::string stem = file.stem();
  std::ranges::replace_if(
      stem, [](char c) { return c == '-' || c == '.' || c == ' '; }, '_');
  for (const std::string& word : csv_fields(stem, '_')) {
    if (const std::optional<Split> split = split_named(word)) return split;
  }
  return std::nullopt;
}

RawSample& Draft::add_named(const Path& label_file, const std::string& name) {
  samples.push_back({label_file, name, tree.image_named(path_from(name), label_file)});
  samples.back().split = split_in_name(label_file);
  return samples.back();
}

RawSample& Draft::add_for_sidecar(const Path& label_file, const std::string& stated_name) {
  Path image = tree.image_for(label_file);
  // The stated name comes second, because it goes stale when files are renamed in pairs.
  if (image.empty() && !stated_name.empty() && path_from(stated_name).stem() != label_file.stem()) {
    image = tree.image_named(path_from(stated_name), label_file);
  }
  return samples.emplace_back(RawSample{label_file, label_file.stem(), image});
}

void Draft::add_unlabelled() {
  if (partial) return;
  std::unordered_set<std::string> labelled;
  std::set<Path> folders;
  for (const RawSample& sample : samples) {
    labelled.insert(sample.image);
    folders.insert(sample.image.parent_path());
  }
  for (const Path& folder : folders) {
    for (const Path& image : tree.images_in(folder)) {
      if (labelled.contains(image)) continue;
      samples.push_back({.label_file = image, .name = image.stem(), .image = image});
      report("image without labels", "{}: kept, as showing no objects", image.string());
    }
  }
}

void Draft::read_each(std::span<const Path> files, const std::function<void(const Path&)>& read) {
  Progress progress("Reading labels", std::ssize(files));
  for (const Path& file : files) {
    try {
      read(file);
    } catch (const std::exception& error) {
      const std::string_view cause = error.what();
      const bool placed = cause.starts_with(file.parent_path().native());
      problems.push_back({"unreadable labels",
                          placed ? std::string(cause) : fmt::format("{}: {}", file.string(), cause),
                          true});
    }
    progress.advance();
  }
}

void Draft::apply_lists(std::span<const std::pair<Path, Split>> lists) {
  if (lists.empty()) return;
  // A sample whose picture is missing can only be known by its name.
  std::unordered_map<std::string, RawSample*> by_key;
  for (RawSample& sample : samples)
    by_key[sample.image.empty() ? sample.name : sample.image.native()] = &sample;
  for (const auto& [list, split] : lists) {
    const std::string text = read_text(list);
    for (const Line& line : lines_of(text)) {
      const Path name = path_from(csv_fields(line.text, '\n').front());
      auto found = by_key.find(tree.image_named(name, list));
      if (found == by_key.end()) found = by_key.find(name.filename());
      if (found == by_key.end()) found = by_key.find(name.stem());
      if (found == by_key.end()) {
        report("missing image", "{}:{}: '{}' is not among the labelled images", list.string(),
               line.number, excerpt(line.text));
        continue;
      }
      RawSample& sample = *found->second;
      const Split earlier = sample.split.value_or(split);
      if (earlier != split && list.stem() != "trainval") {
        report("duplicate across splits", "{}:{}: {} is also listed for {}; used for {} only",
               list.string(), line.number, sample.name, name_of(earlier), name_of(split));
      }
      if (list.stem() != "trainval" || !sample.split) sample.split = split;
    }
  }
  for (RawSample& sample : samples) {
    if (sample.split) continue;
    const bool labelled = sample.label_file != sample.image;
    sample.split = tree.split_of(sample.label_file).value_or(Split::kTrain);
    if (labelled) {
      report("image in no list", "{}: used for {}", sample.label_file.string(),
             name_of(*sample.split));
    }
  }
}

std::vector<std::pair<Path, Split>> split_lists_among(std::span<const Path> files) {
  std::vector<std::pair<Path, Split>> lists, both;
  for (const Path& file : files) {
    if (extension_of(file) != ".txt") continue;
    if (const auto split = split_named(file.stem().native())) lists.emplace_back(file, *split);
    if (file.stem() == "trainval") both.emplace_back(file, Split::kTrain);
  }
  std::ranges::stable_sort(lists, {}, &std::pair<Path, Split>::second);
  lists.insert(lists.end(), both.begin(), both.end());
  return lists;
}

}  // namespace ocelli::data
