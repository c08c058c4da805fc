#include "host/data/image_index.h"

#include <algorithm>
#include <cctype>
#include <functional>

#include "host/base/text.h"

namespace ocelli::data {
namespace {

// In lower case, from the innermost outwards.
std::vector<std::string> parts_of(const Path& folder) {
  std::vector<std::string> parts;
  for (const Path& part : folder.relative_path()) {
    if (!part.empty() && part != "." && part != "..") parts.push_back(lower_case(part.native()));
  }
  std::ranges::reverse(parts);
  return parts;
}

// For a/b/c: "/c", "/b/c" and "/a/b/c".
std::vector<std::string> tails_of(const Path& folder) {
  std::vector<std::string> tails;
  for (const std::string& part : parts_of(folder)) {
    tails.push_back('/' + part + (tails.empty() ? "" : tails.back()));
  }
  return tails;
}

// Traits that are not about folders start with two slashes, as no folder's name or tail can.
std::string file_name_trait(const Path& file) { return "//name " + file_name_of(file); }
std::string in_split_trait(Split split) { return std::string("//in ") + name_of(split); }
std::string fits_split_trait(Split split) { return std::string("//fits ") + name_of(split); }

// A stem as Label Studio stores an upload: spaces become underscores, and punctuation is dropped.
// The slash keeps it apart from real stems.
std::string upload_key(std::string stem) {
  std::ranges::replace(stem, ' ', '_');
  std::erase_if(
      stem, [](unsigned char c) { return std::ispunct(c) && c != '_' && c != '-' && c != '.'; });
  return '/' + stem;
}

bool has_file_name(const Candidates& candidates, const Path& name) {
  return candidates.size() == 1 && file_name_of(candidates[0]) == file_name_of(name);
}

}  // namespace

std::optional<Path> without_upload_prefix(const Path& name) {
  constexpr size_t kDigits = 8;
  const std::string text = name.filename();
  if (text.find_first_not_of("0123456789abcdef") != kDigits) return std::nullopt;
  for (const std::string_view separator : {"-", "__"}) {
    if (text.compare(kDigits, separator.size(), separator) != 0) continue;
    return path_from(percent_decoded(text.substr(kDigits + separator.size())));
  }
  return std::nullopt;
}

void ImageIndex::add(const Path& image) {
  std::vector<Path>& siblings = by_folder_[image.parent_path()];
  if (siblings.empty()) {
    for (std::string& tail : tails_of(image.parent_path().lexically_relative(root_))) {
      folder_tails_.insert(std::move(tail));
    }
  }
  siblings.push_back(image);
  by_path_[image_key(image)].push_back(image);
  const std::string stem = image_key(image.filename());
  for (const std::string& key : {stem, upload_key(stem)}) {
    if (key == '/' + stem) continue;
    Namesakes& namesakes = by_stem_[key];
    namesakes.images.push_back(image.native());
    namesakes.by_trait.clear();
  }
}

std::span<const Path> ImageIndex::in(const Path& folder) const {
  const auto found = by_folder_.find(folder);
  return found == by_folder_.end() ? std::span<const Path>{} : found->second;
}

std::vector<std::string> ImageIndex::traits_of(const Path& image) const {
  const Path folder = image.parent_path().lexically_relative(root_);
  std::vector<std::string> traits = tails_of(folder);
  std::ranges::move(parts_of(folder), std::back_inserter(traits));
  traits.push_back(file_name_trait(image));
  const std::optional<Split> own = split_in_folders(image, root_);
  if (own) traits.push_back(in_split_trait(*own));
  for (const Split split : {Split::kTrain, Split::kVal, Split::kTest}) {
    if (own.value_or(split) == split) traits.push_back(fits_split_trait(split));
  }
  return traits;
}

// Null if none of them has the trait.
const ImageIndex::Namesakes* ImageIndex::with(const Namesakes& namesakes,
                                              const std::string& trait) const {
  if (namesakes.images.size() == 1) {
    return std::ranges::count(traits_of(namesakes.images[0]), trait) > 0 ? &namesakes : nullptr;
  }
  if (namesakes.by_trait.empty()) {
    for (const std::string& image : namesakes.images) {
      for (const std::string& its : traits_of(image)) {
        std::unique_ptr<Namesakes>& subset = namesakes.by_trait[its];
        if (!subset) subset = std::make_unique<Namesakes>();
        if (subset->images.empty() || subset->images.back() != image) {
          subset->images.push_back(image);
        }
      }
    }
  }
  const auto found = namesakes.by_trait.find(trait);
  if (found == namesakes.by_trait.end()) return nullptr;
  return found->second->images.size() == namesakes.images.size() ? &namesakes : found->second.get();
}

// `folder` is where the labels place the picture. `stated` only chooses among namesakes.
Candidates ImageIndex::search(const std::string& stem, const Path& folder, const Path& stated,
                              const Path& label_file) const {
  const auto found = by_stem_.find(stem);
  if (found == by_stem_.end()) return {};
  const Namesakes* left = &found->second;

  // A namesake in another split is another picture. So is one in another folder, if the set has a
  // folder like the one named.
  if (const auto split = split_in_folders(label_file, root_)) {
    left = with(*left, fits_split_trait(*split));
  }
  const std::vector<std::string> tails = tails_of(folder);
  size_t known = 0;
  while (known < tails.size() && folder_tails_.contains(tails[known])) ++known;
  if (left && known > 0) {
    const Namesakes* there = with(*left, tails[known - 1]);
    left = there ? there : with(*left, parts_of(folder)[known - 1]);
  }
  if (!left) return {};

  const auto prefer = [&](const std::vector<std::string>& traits) {
    for (const std::string& trait : traits) {
      const Namesakes* subset = left->images.size() > 1 ? with(*left, trait) : nullptr;
      if (subset) left = subset;
    }
  };
  if (left->images.size() > 1) {
    prefer(tails_of(stated.parent_path()));
    prefer(parts_of(stated.parent_path()));
    prefer({file_name_trait(stated)});
    prefer(parts_of(label_file.lexically_relative(root_).replace_extension()));
    const std::string own_stem = lower_case(label_file.stem().native());
    prefer({own_stem.substr(own_stem.find('_') + 1)});  // as in instances_SUBSET.json
    prefer(words_of(file_name_of(label_file)));
    if (const auto split = split_in_name(label_file)) prefer({in_split_trait(*split)});
    prefer({"images"});
  }
  const auto first = left->images.begin();
  return {first, first + std::min(left->images.size(), kMaxCandidates)};
}

// Prefers the same spelling, then the same extension, then any extension.
Candidates ImageIndex::at(const Path& path) const {
  const Path normal = path.lexically_normal();
  const auto found = by_path_.find(image_key(normal));
  if (found == by_path_.end()) return {};
  Candidates candidates = found->second;
  const auto prefer = [&](const auto& fits) {
    if (std::ranges::any_of(candidates, fits)) std::erase_if(candidates, std::not_fn(fits));
  };
  if (candidates.size() > 1) {
    prefer([&](const Path& image) { return image.parent_path() == normal.parent_path(); });
    prefer([&](const Path& image) {
      return image == normal || Path(image).replace_extension() == normal;
    });
    prefer([&](const Path& image) { return extension_of(image) == extension_of(normal); });
  }
  return candidates;
}

// The folder of pictures that mirrors a folder of labels, as images/train does labels/train.
Path ImageIndex::mirror_folder(const Path& label_folder) const {
  Path below;
  for (Path folder = label_folder; folder.has_filename(); folder = folder.parent_path()) {
    const std::string name = file_name_of(folder);
    if (name == "labels" || name == "annotations" || name == "labeltxt" || name == "label_2") {
      for (const char* mirror : {"images", "JPEGImages", "Images", "image_2"}) {
        Path candidate = (folder.parent_path() / mirror / below).parent_path();
        if (by_folder_.contains(candidate)) return candidate;
      }
    }
    below = folder.filename() / below;
  }
  return {};
}

Candidates ImageIndex::named(const Path& name, const Path& label_file) const {
  const Path folder = label_file.parent_path();
  Candidates nearby;
  for (const Path& base : {folder, folder / "images", root_}) {
    Candidates here = at(base / name);
    if (has_file_name(here, name)) return here;
    if (nearby.empty()) nearby = std::move(here);
  }
  if (!nearby.empty()) return nearby;
  const Path place = name.has_parent_path() ? name.parent_path() : folder.lexically_relative(root_);
  const std::string stem = image_key(name.filename());
  if (by_stem_.contains(stem)) return search(stem, place, name, label_file);
  const std::optional<Path> original = without_upload_prefix(name);
  if (!original) return {};
  const std::string plain = image_key(original->filename());
  return search(by_stem_.contains(plain) ? plain : upload_key(plain), original->parent_path(),
                *original, label_file);
}

Candidates ImageIndex::for_sidecar(const Path& label_file, const Path& stated) const {
  const Path folder = label_file.parent_path(), mirror = mirror_folder(folder);
  const std::string stem = image_key(label_file.stem());
  const bool same_stem = image_key(stated.filename()) == stem;
  const Path name = same_stem ? stated.filename() : label_file.stem();
  if (!by_stem_.contains(stem)) {
    // The stated name comes second, because it goes stale when files are renamed in pairs.
    Candidates by_own_name = named(name, label_file);
    return by_own_name.empty() && stated.has_filename() ? named(stated, label_file) : by_own_name;
  }
  // Where it is plain which folder the picture belongs in, a namesake elsewhere is another picture.
  Candidates beside = at(folder / name);
  if (!mirror.empty()) {
    Candidates mirrored = at(mirror / name);
    return mirrored.empty() ? beside : mirrored;
  }
  if (by_folder_.contains(folder)) return beside;
  return search(stem, folder.lexically_relative(root_), stated.parent_path() / name, label_file);
}

}  // namespace ocelli::data
