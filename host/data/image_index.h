// The search for the picture that a label means. Labels often name pictures by a path on another
// machine, in another letter case or with another extension, and many pictures can share a name.
// A search takes the same time however many do.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "host/data/paths.h"

namespace ocelli::data {

// The pictures that fit a name best: none, one, or the first few of a tie.
using Candidates = std::vector<Path>;
inline constexpr size_t kMaxCandidates = 4;

class ImageIndex {
 public:
  explicit ImageIndex(Path root) : root_(std::move(root)) {}

  void add(const Path& image);

  const std::map<Path, std::vector<Path>>& by_folder() const { return by_folder_; }
  std::span<const Path> in(const Path& folder) const;

  // What `label_file` calls `name`.
  Candidates named(const Path& name, const Path& label_file) const;

  // What is named like `label_file`. `stated` is the picture's path according to that file.
  Candidates for_sidecar(const Path& label_file, const Path& stated = {}) const;

 private:
  // Pictures of one stem, and the subsets that share a trait, which are made on first use.
  struct Namesakes {
    std::vector<std::string> images;
    mutable std::unordered_map<std::string, std::unique_ptr<Namesakes>> by_trait;
  };

  std::vector<std::string> traits_of(const Path& image) const;
  const Namesakes* with(const Namesakes& namesakes, const std::string& trait) const;
  Candidates search(const std::string& stem, const Path& folder, const Path& stated,
                    const Path& label_file) const;
  Candidates at(const Path& path) const;
  Path mirror_folder(const Path& label_folder) const;

  Path root_;
  std::map<Path, std::vector<Path>> by_folder_;
  std::unordered_map<std::string, Candidates> by_path_;  // keyed by image_key()
  std::unordered_map<std::string, Namesakes> by_stem_;
  std::unordered_set<std::string> folder_tails_;
};

// Label Studio puts eight hexadecimal digits before a picture's name. This is the name without.
std::optional<Path> without_upload_prefix(const Path& name);

}  // namespace ocelli::data
