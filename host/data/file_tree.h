// The files of a data set, listed once, and the search for the picture that a label means. Labels
// often name pictures by a path on another machine, in another letter case, or with another ending.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "host/data/dataset.h"

namespace ocelli::data {

using Path = std::filesystem::path;

// In lower case.
std::string extension_of(const Path& file);
std::string file_name_of(const Path& file);

// A path as a label file spells it, with either kind of slash.
Path path_from(std::string_view text);

class FileTree {
 public:
  // Follows links. Leaves out hidden files and the __MACOSX folders of zip archives.
  explicit FileTree(Path root);

  // Adds the files in and below `folder`, unless they are there already.
  void add(const Path& folder, int depth = 0);

  const Path& root() const { return root_; }
  const std::vector<Path>& other_files() const { return other_files_; }
  const std::map<Path, std::vector<Path>>& images_by_folder() const { return images_by_folder_; }
  std::span<const Path> images_in(const Path& folder) const;

  // The picture that `label_file` calls `name`, or an empty path.
  Path image_named(const Path& name, const Path& label_file) const;

  // The picture that has the same stem as `label_file`, or an empty path.
  Path image_for(const Path& label_file) const;

  // The split that the innermost such folder between the root and `file` is named after.
  std::optional<Split> split_of(const Path& file) const;

 private:
  void add_image(const Path& image);
  Path image_at(const Path& path) const;
  Path mirror_folder(const Path& label_folder) const;

  Path root_;
  size_t file_count_ = 0;
  std::set<Path> listed_, ancestors_;
  std::vector<Path> other_files_;
  std::map<Path, std::vector<Path>> images_by_folder_;
  // Keys are in lower case and have no extension.
  std::unordered_map<std::string, std::vector<std::string>> images_by_path_, images_by_stem_;
};

}  // namespace ocelli::data
