#include "host/data/draft.h"

#include <algorithm>

#include "host/base/file.h"
#include "host/base/progress.h"
#include "host/base/text.h"

namespace ocelli::data {

namespace {

bool are_copies(const Candidates& candidates) {
  if (candidates.size() >= kMaxCandidates) return false;  // there may be more
  return std::all_of(candidates.begin() + 1, candidates.end(), [&](const Path& other) {
    return std::filesystem::file_size(other) == std::filesystem::file_size(candidates[0]) &&
           read_file(other) == read_file(candidates[0]);
  });
}

}  // namespace

RawSample& Draft::add(const Path& label_file, const std::string& name, Candidates candidates) {
  RawSample& sample = samples.emplace_back(RawSample{label_file, name, {}});
  if (!std::ranges::all_of(candidates, is_heif)) std::erase_if(candidates, is_heif);
  if (!candidates.empty() && are_copies(candidates)) {
    sample.image = std::move(candidates[0]);
  } else {
    sample.tied = std::move(candidates);
  }
  return sample;
}

RawSample& Draft::add_named(const Path& label_file, const std::string& name) {
  RawSample& sample = add(label_file, name, tree.images().named(path_from(name), label_file));
  sample.split = split_in_name(label_file);
  return sample;
}

RawSample& Draft::add_for_sidecar(const Path& label_file, const Path& stated_path) {
  return add(label_file, label_file.stem(), tree.images().for_sidecar(label_file, stated_path));
}

void Draft::report_boxless(const RawSample& sample, std::string_view what) {
  report("label without a box", "{}: '{}' in {}; left out", sample.label_file.string(), what,
         sample.name);
}

void Draft::read_each(std::span<const Path> files, const std::function<void(const Path&)>& read) {
  Progress progress("Reading labels", std::ssize(files));
  for (const Path& file : files) {
    try {
      read(file);
    } catch (const std::exception& error) {
      const std::string_view cause = error.what();
      const bool placed =
          cause.starts_with(tree.root().native()) || cause.starts_with(file.native());
      problems.push_back({"unreadable labels",
                          placed ? std::string(cause) : fmt::format("{}: {}", file.string(), cause),
                          true});
    }
    progress.advance();
  }
}

void Draft::apply_lists(std::span<const SplitList> lists) {
  if (lists.empty()) return;
  std::unordered_map<std::string, RawSample*> by_image, by_stem;  // null for a stem that repeats
  for (RawSample& sample : samples) {
    by_image[sample.image] = &sample;
    const auto [slot, fresh] =
        by_stem.emplace(image_key(path_from(sample.name).filename()), &sample);
    if (!fresh) slot->second = nullptr;
  }
  for (const auto& [list, split] : lists) {
    const std::string text = read_text(list);
    for (const Line& line : lines_of(text)) {
      const Path name = path_from(csv_fields(line.text, '\n').front());
      const Candidates pictures = tree.images().named(name, list);
      // A sample whose picture is missing, or has a namesake, can only be known by its stem.
      RawSample* found =
          pictures.size() == 1 ? by_image[pictures[0]] : by_stem[image_key(name.filename())];
      if (!found && pictures.size() == 1) continue;  // it is reported as unlabelled
      if (!found) {
        report(pictures.empty() ? "missing image" : "ambiguous image",
               "{}:{}: '{}' is not one of the labelled images", list.string(), line.number,
               excerpt(line.text));
        continue;
      }
      RawSample& sample = *found;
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
    sample.split = tree.split_of(sample.label_file).value_or(Split::kTrain);
    report("image in no list", "{}: used for {}", sample.label_file.string(),
           name_of(*sample.split));
  }
}

// Darknet counts every line. So does LabelImg, which writes classes.txt, from the first name on.
std::map<int, std::string> Draft::read_class_list(const Path& file) {
  const std::string text = read_text(file);
  const std::vector<Line> lines = lines_of(text);
  const int first = lines.empty() || file_name_of(file) != "classes.txt" ? 1 : lines[0].number;
  std::map<int, std::string> names;
  int previous = first - 1;
  for (const Line& line : lines) {
    if (line.number > previous + 1) {
      report("blank class name",
             "{}:{}: a blank line counts as a class, as in LabelImg and Darknet. If '{}' should "
             "have its number, remove it",
             file.string(), previous + 1, excerpt(line.text));
    }
    names.emplace(line.number - first, csv_fields(line.text, '\n').front());
    previous = line.number;
  }
  return names;
}

std::vector<SplitList> split_lists_among(std::span<const Path> files) {
  std::vector<SplitList> lists, both;
  for (const Path& file : files) {
    if (extension_of(file) != ".txt") continue;
    if (const auto split = split_named(file.stem().native())) lists.emplace_back(file, *split);
    if (file.stem() == "trainval") both.emplace_back(file, Split::kTrain);
  }
  std::ranges::stable_sort(lists, {}, &SplitList::second);
  lists.insert(lists.end(), both.begin(), both.end());
  return lists;
}

}  // namespace ocelli::data
