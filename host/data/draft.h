// A data set as its label files state it. Each format's reader fills one in; checking it against
// the pictures (checks.h) and splitting it (splits.h) are the same for all.
#pragma once

#include <fmt/core.h>

#include <deque>
#include <functional>

#include "host/data/file_tree.h"
#include "host/data/load.h"

namespace ocelli::data {

// A box in fractions of its picture may pass the edge, but not by this much.
inline constexpr double kLargestFraction = 1.5;

struct Annotation {
  std::string label;
  Box box;
  bool difficult = false, crowd = false;
  int line = 0;  // in the label file; 0 for XML and JSON
};

struct RawSample {
  Path label_file;
  std::string name;           // as the labels call it
  Path image;                 // empty if none was found, or several
  Candidates tied{};          // those several
  int width = 0, height = 0;  // as stated; 0 if not
  bool fractions = false;     // the boxes are fractions of the picture's size
  std::vector<Annotation> annotations{};
  std::optional<Split> split{};  // from a list or a field; without it, the folder's name decides
  std::string group{};
};

// A file that lists the pictures of a split, one a line.
using SplitList = std::pair<Path, Split>;

class Draft {
 public:
  explicit Draft(FileTree& file_tree) : tree(file_tree) {}

  // Adds a picture that the reader found itself, one that is named inside a label file, or one
  // that is named like its label file.
  RawSample& add(const Path& label_file, const std::string& name, Candidates candidates);
  RawSample& add_named(const Path& label_file, const std::string& name);
  RawSample& add_for_sidecar(const Path& label_file, const Path& stated_path = {});

  // Runs `read` on each file. If it throws, that is a fatal problem, and the rest are still read.
  void read_each(std::span<const Path> files, const std::function<void(const Path&)>& read);

  // Gives samples the splits of the lists that name them. Of two lists that name a picture, the
  // later wins.
  void apply_lists(std::span<const SplitList> lists);

  // The names in a file such as classes.txt, by their number from 0.
  std::map<int, std::string> read_class_list(const Path& file);

  // For a point, a line or a tag.
  void report_boxless(const RawSample& sample, std::string_view what);

  template <typename... Args>
  void report(const char* kind, fmt::format_string<Args...> format, Args&&... args) {
    problems.push_back({kind, fmt::format(format, std::forward<Args>(args)...)});
  }

  FileTree& tree;
  std::vector<std::string> declared_labels;  // these come first; the rest follow alphabetically
  std::deque<RawSample> samples;             // a deque, so that references stay valid
  std::set<Path> side_files;                 // read for class names, so not to report as unread
  std::unordered_set<std::string> reported_images;  // left out by the reader, which said why
  std::vector<Problem> problems;
};

// Lists such as train.txt and valid.txt among `files`, in the order that apply_lists() wants.
std::vector<SplitList> split_lists_among(std::span<const Path> files);

}  // namespace ocelli::data
