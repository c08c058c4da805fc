// The files of a data set, listed once and sorted by kind.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "host/data/image_index.h"

namespace ocelli::data {

class FileTree {
 public:
  // Follows links. Leaves out hidden files and the __MACOSX folders of zip archives.
  explicit FileTree(Path root);

  // Adds the files in and below `folder`, unless they are there already.
  void add(const Path& folder, int depth = 0);

  const Path& root() const { return root_; }
  const ImageIndex& images() const { return images_; }
  const std::vector<Path>& unsupported_images() const { return unsupported_images_; }
  const std::vector<Path>& videos() const { return videos_; }
  const std::vector<Path>& other_files() const { return other_files_; }

  // What Ocelli drew or saved as results. These are in none of the lists above.
  const std::vector<Path>& own_output() const { return own_output_; }

  std::optional<Split> split_of(const Path& file) const { return split_in_folders(file, root_); }

 private:
  void add_file(const Path& file);

  Path root_;
  size_t file_count_ = 0;
  std::set<Path> listed_, ancestors_;
  ImageIndex images_;
  std::vector<Path> unsupported_images_, videos_, other_files_, own_output_;
};

}  // namespace ocelli::data
