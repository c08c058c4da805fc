#include "host/data/file_tree.h"

#include <algorithm>
#include <array>

#include "host/base/error.h"
#include "host/base/text.h"

namespace ocelli::data {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFiles = 5'000'000;
constexpr int kMaxDepth = 24;

bool is_image(const Path& file) {
  constexpr std::array kEndings{".jpg", ".jpeg", ".png", ".bmp", ".webp",
                                ".tif", ".tiff", ".ppm", ".pgm", ".jfif"};
  return std::ranges::count(kEndings, extension_of(file)) > 0;
}

// Drops only a picture's extension: the name "a_jpg.rf.3f2c" has none.
std::string key_of(Path path) {
  return lower_case((is_image(path) ? path.replace_extension() : path).native());
}

// Ranks namesakes: by the trailing parts of `name` that match, then by the label file's folders.
std::pair<int, int> match(const Path& image, const Path& name, const Path& label_file) {
  int trailing = 0, shared = 0;
  for (Path a = image, b = name; b.has_filename(); a = a.parent_path(), b = b.parent_path()) {
    trailing += file_name_of(a) == file_name_of(b);
  }
  for (const Path& part : image.parent_path()) {
    shared += std::ranges::any_of(label_file, [&](const Path& other) {
      return !part.empty() && (other == part || other.stem().native().ends_with(part.native()));
    });
  }
  return {trailing, shared};
}

}  // namespace

std::string extension_of(const Path& file) { return lower_case(file.extension().native()); }

std::string file_name_of(const Path& file) { return lower_case(file.filename().native()); }

Path path_from(std::string_view text) {
  std::string path(trimmed(text));
  std::ranges::replace(path, '\\', '/');
  return path;
}

FileTree::FileTree(Path root) : root_(std::move(root)) { add(root_); }

void FileTree::add(const Path& folder, int depth) {
  if (depth > kMaxDepth) {
    throw Error("{}: folders nest more than {} deep", folder.string(), kMaxDepth);
  }
  const Path real = fs::canonical(folder);
  if (!listed_.insert(folder).second || !ancestors_.insert(real).second) return;
  std::vector<fs::directory_entry> entries(fs::directory_iterator{folder}, {});
  std::ranges::sort(
      entries, {}, [](const auto& entry) -> auto& { return entry.path().native(); });
  for (const fs::directory_entry& entry : entries) {
    const std::string name = file_name_of(entry);
    if (name.starts_with('.') || name == "__macosx") continue;
    if (++file_count_ > kMaxFiles) {
      throw Error("{}: more than {} files; give the data set's own folder", root_.string(),
                  kMaxFiles);
    }
    std::error_code broken_link;
    if (entry.is_directory(broken_link)) {
      add(entry, depth + 1);
    } else if (entry.is_regular_file(broken_link)) {
      is_image(entry) ? add_image(entry) : other_files_.push_back(entry);
    }
  }
  ancestors_.erase(real);
}

void FileTree::add_image(const Path& image) {
  images_by_folder_[image.parent_path()].push_back(image);
  images_by_path_[key_of(image)].push_back(image);
  images_by_stem_[key_of(image.filename())].push_back(image);
}

std::span<const Path> FileTree::images_in(const Path& folder) const {
  const auto found = images_by_folder_.find(folder);
  return found == images_by_folder_.end() ? std::span<const Path>{} : found->second;
}

Path FileTree::image_at(const Path& path) const {
  const Path normal = path.lexically_normal();
  const auto found = images_by_path_.find(key_of(normal));
  if (found == images_by_path_.end()) return {};
  const auto exact = std::ranges::find(found->second, normal.native());
  return exact != found->second.end() ? *exact : found->second.front();
}

// The folder of pictures that mirrors a folder of labels, as images/train does labels/train.
Path FileTree::mirror_folder(const Path& label_folder) const {
  Path below;
  for (Path folder = label_folder; folder.has_filename(); folder = folder.parent_path()) {
    const std::string name = file_name_of(folder);
    if (name == "labels" || name == "annotations") {
      for (const char* mirror : {"images", "JPEGImages", "Images"}) {
        Path candidate = (folder.parent_path() / mirror / below).parent_path();
        if (images_by_folder_.contains(candidate)) return candidate;
      }
    }
    below = folder.filename() / below;
  }
  return {};
}

Path FileTree::image_named(const Path& name, const Path& label_file) const {
  const Path folder = label_file.parent_path();
  for (const Path& base : {folder, folder / "images", root_}) {
    if (Path image = image_at(base / name); !image.empty()) return image;
  }
  const auto found = images_by_stem_.find(key_of(name.filename()));
  if (found == images_by_stem_.end()) return {};
  const std::optional<Split> split = split_of(label_file);
  Path best;
  std::pair best_match{-1, -1};
  for (const Path image : found->second) {
    if (split && split_of(image).value_or(*split) != split) continue;
    if (const auto value = match(image, name, label_file); value > best_match) {
      best = image;
      best_match = value;
    }
  }
  return best;
}

Path FileTree::image_for(const Path& label_file) const {
  const Path folder = label_file.parent_path(), mirror = mirror_folder(folder);
  // Where it is plain which folder the picture belongs in, a namesake elsewhere is another picture.
  if (!mirror.empty()) return image_at(mirror / label_file.stem());
  if (images_by_folder_.contains(folder)) return image_at(folder / label_file.stem());
  return image_named(label_file.stem(), label_file);
}

std::optional<Split> FileTree::split_of(const Path& file) const {
  std::optional<Split> split;
  for (const Path& part : file.parent_path().lexically_relative(root_)) {
    if (const std::optional<Split> named = split_named(part.native())) split = named;
  }
  return split;
}

}  // namespace ocelli::data
