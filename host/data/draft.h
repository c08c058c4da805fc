// A data set as its label files state it. Each format's reader fills one in; checking it against
// the pictures (checks.h) and splitting it (splits.h) are the same for all.
#pragma once

#include <fmt/core.h>

#include <deque>
#include <functional>

#include "host/data/file_tree.h"
#include "host/data/load.h"

namespace ocelli::data {

struct Annotation {
  std::string label;
  Box box;
  bool difficult = false, crowd = false;
  int line = 0;  // in the label file; 0 for XML and JSON
};

struct RawSample {
  Path label_file;
  std::string name;           // as the labels call it
  Path image;                 // empty if it was not found
  int width = 0, height = 0;  // as stated; 0 if not
  bool fractions = false;     // the boxes are fractions of the picture's size
  std::vector<Annotation> annotations{};
  std::optional<Split> split{};  // from a list or a field; without it, the folder's name decides
  std::string group{};
};

Box box_from_corners(double x1, double y1, double x2, double y2);

// The box around the points x, y, x, y, ...
Box box_around(std::span<const double> coordinates);

// The split that a word of the file's stem names, as in instances_val2017.json.
std::optional<Split> split_in_name(const Path& file);

class Draft {
 public:
  explicit Draft(FileTree& file_tree) : tree(file_tree) {}

  // Adds a picture that is named inside a label file, or one that is named like its label file.
  RawSample& add_named(const Path& label_file, const std::string& name);
  RawSample& add_for_sidecar(const Path& label_file, const std::string& stated_name = {});

  // Adds the pictures that share a folder with labelled ones but have no labels, as backgrounds.
  void add_unlabelled();

  // Runs `read` on each file. If it throws, that is a fatal problem, and the rest are still read.
  void read_each(std::span<const Path> files, const std::function<void(const Path&)>& read);

  // Gives samples the splits of the lists that name them, one picture a line. Of two lists that
  // name a picture, the later wins.
  void apply_lists(std::span<const std::pair<Path, Split>> lists);

  template <typename... Args>
  void report(const char* kind, fmt::format_string<Args...> format, Args&&... args) {
    problems.push_back({kind, fmt::format(format, std::forward<Args>(args)...)});
  }

  FileTree& tree;
  bool partial = false;  // one file was asked for, and others may label the rest of the pictures
  std::vector<std::string> declared_labels;  // these come first; the rest follow alphabetically
  std::deque<RawSample> samples;             // a deque, so that references stay valid
  std::vector<Problem> problems;
};

// Lists such as train.txt and valid.txt among `files`, in the order that apply_lists() wants.
std::vector<std::pair<Path, Split>> split_lists_among(std::span<const Path> files);

}  // namespace ocelli::data
