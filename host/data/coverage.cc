#include "host/data/coverage.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace ocelli::data {
namespace {

// Below this many pictures, a majority without boxes says nothing.
constexpr size_t kFewestForMajority = 5;

using FilesByKey = std::unordered_map<std::string, const Path*>;

FilesByKey by_stem(const std::vector<Path>& files) {
  FilesByKey found;
  for (const Path& file : files) found.emplace(image_key(file.filename()), &file);
  return found;
}

std::string stem_of(const RawSample& sample) {
  return image_key(path_from(sample.name).filename());
}

bool same_annotations(const RawSample& a, const RawSample& b) {
  const auto key = [](const Annotation& it) {
    return std::tie(it.label, it.box.x1, it.box.y1, it.box.x2, it.box.y2);
  };
  return std::ranges::equal(a.annotations, b.annotations, {}, key, key);
}

// One label file names two pictures, such as monday/1.jpg and tuesday/1.jpg, that led to one file.
bool are_namesakes(const RawSample& a, const RawSample& b) {
  const std::string first = file_name_of(path_from(a.name).parent_path());
  const std::string second = file_name_of(path_from(b.name).parent_path());
  return a.label_file == b.label_file && !first.empty() && !second.empty() && first != second;
}

// A picture belongs to the labels that bear its own name, not to those found by a changed one.
void release_borrowed_images(Draft& draft) {
  const auto by_own_name = [](const RawSample& sample) {
    return stem_of(sample) == image_key(sample.image.filename());
  };
  std::unordered_set<std::string> owned;
  for (const RawSample& sample : draft.samples) {
    if (by_own_name(sample)) owned.insert(sample.image);
  }
  for (RawSample& sample : draft.samples) {
    if (!by_own_name(sample) && owned.contains(sample.image)) sample.image.clear();
  }
}

// Masks and depth maps go with pictures, and are not meant to have boxes.
bool holds_other_images(const Path& folder, const Path& root) {
  return std::ranges::any_of(folder.lexically_relative(root), [](const Path& part) {
    const std::string name = file_name_of(part);
    return name.starts_with("segmentation") || name.ends_with("masks") || name == "depths";
  });
}

}  // namespace

void merge_repeats(Draft& draft) {
  release_borrowed_images(draft);
  std::unordered_map<std::string, RawSample*> first_of;
  std::deque<RawSample> merged;
  for (RawSample& sample : draft.samples) {
    RawSample*& first = first_of[sample.image];
    if (!first || sample.image.empty()) {
      first = &merged.emplace_back(std::move(sample));
      continue;
    }
    if (are_namesakes(*first, sample)) {
      first->tied = sample.tied = {sample.image};
      first->image.clear();
      merged.emplace_back(std::move(sample)).image.clear();
      continue;
    }
    if (!same_annotations(*first, sample)) {
      if (first->annotations.empty()) std::swap(*first, sample);
      draft.report("labelled twice", "{}: used the labels in {}, not the different ones in {}",
                   sample.image.string(), first->label_file.string(), sample.label_file.string());
    }
    if (first->split && sample.split && first->split != sample.split) {
      draft.report("duplicate across splits", "{}: listed for {} and {}; used for {} only",
                   sample.image.string(), name_of(*first->split), name_of(*sample.split),
                   name_of(std::max(*first->split, *sample.split)));
    }
    first->split = std::max(first->split, sample.split);
  }
  draft.samples = std::move(merged);
}

void report_missing_images(Draft& draft) {
  const FilesByKey unsupported = by_stem(draft.tree.unsupported_images());
  const FilesByKey drawn = by_stem(draft.tree.own_output());
  for (const RawSample& sample : draft.samples) {
    if (!sample.image.empty()) continue;
    const std::string file = sample.label_file, stem = stem_of(sample);
    const size_t boxes = sample.annotations.size();
    const std::vector<std::string> tied(sample.tied.begin(), sample.tied.end());
    if (tied.size() == 1) {
      draft.report("ambiguous image",
                   "{}: '{}' and a namesake from another folder could both be {}; left out with "
                   "its {} boxes. Put the pictures in folders as the labels name them",
                   file, sample.name, tied[0], boxes);
    } else if (!tied.empty()) {
      draft.report("ambiguous image",
                   "{}: '{}' could be {}; left out with its {} boxes. Give its folder in the "
                   "labels, or move the others out of the set",
                   file, sample.name, fmt::join(tied, " or "), boxes);
    } else if (const auto found = unsupported.find(stem); found != unsupported.end()) {
      draft.report(
          "unsupported image",
          "{}: this format is not supported; left out with its {} boxes. Convert it to JPEG",
          found->second->string(), boxes);
    } else {
      const auto copy = drawn.find(stem);
      draft.report("missing image", "{}: found no picture '{}' for its {} boxes{}", file,
                   sample.name, boxes,
                   copy == drawn.end() ? "" : "; Ocelli made " + copy->second->string());
    }
  }
}

void report_unlabelled_images(Draft& draft) {
  std::unordered_set<std::string> labelled = draft.reported_images, stems, tied_stems;
  for (const RawSample& sample : draft.samples) {
    labelled.insert(sample.image);
    stems.insert(stem_of(sample));
    if (!sample.tied.empty()) tied_stems.insert(image_key(sample.tied[0].filename()));
  }
  for (const auto& [folder, images] : draft.tree.images().by_folder()) {
    const auto is_labelled = [&](const Path& image) { return labelled.contains(image); };
    if (holds_other_images(folder, draft.tree.root()) &&
        std::ranges::none_of(images, is_labelled)) {
      continue;
    }
    for (const Path& image : images) {
      const std::string stem = image_key(image.filename());
      if (is_labelled(image) || (is_heif(image) ? stems : tied_stems).contains(stem)) continue;
      draft.report("image without labels", "{}: left out as unlabelled", image.string());
    }
  }
  for (const Path& image : draft.tree.unsupported_images()) {
    if (stems.contains(image_key(image.filename()))) continue;
    draft.report("unsupported image",
                 "{}: this format is not supported; left out. Convert it to JPEG", image.string());
  }
}

void report_empty_majority(bool lists_every_picture, Draft& draft) {
  const size_t all = draft.samples.size();
  const size_t empty = std::ranges::count_if(
      draft.samples, [](const RawSample& s) { return s.annotations.empty(); });
  const bool most = lists_every_picture && all >= kFewestForMajority && empty > all / 2;
  if (all == 0 || (empty < all && !most)) return;
  draft.report("few objects",
               "{} of the {} pictures have no box, and are taken to show no objects. If they are "
               "not labelled yet, export only those that are",
               empty, all);
}

}  // namespace ocelli::data
