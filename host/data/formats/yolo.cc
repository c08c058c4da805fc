// YOLO: a text file for each picture, with rows of "class x y width height" in fractions of its
// size. In place of the box there may be an outline, and after it keypoints, a score and a track's
// id.
#include "host/data/formats/text_rows.h"
#include "host/data/formats/yolo_config.h"

namespace ocelli::data {
namespace {

constexpr int kMaxClasses = 100'000;

bool is_whole(double value) { return value == std::floor(value); }

// Keypoints are x, y and a visibility of 0, 1 or 2. An outline along the frame has no 2.
bool has_keypoints(std::span<const double> n) {
  if (n.size() < 8 || (n.size() - 5) % 3 != 0) return false;
  bool visible = false;
  for (size_t i = 7; i < n.size(); i += 3) {
    if (n[i] != 0 && n[i] != 1 && n[i] != 2) return false;
    visible = visible || n[i] == 2;
  }
  return visible || n.size() > 11;
}

// Finds the box in a row's numbers. A last number of 1 may be a track's id or a point on the bottom
// edge, and only the set's other rows can tell which. So a set with outlines may be read twice.
class RowReader {
 public:
  explicit RowReader(int keypoint_numbers) : keypoint_numbers_(keypoint_numbers) {}

  Box box_of(std::span<const double> n) {
    const bool stated_pose = keypoint_numbers_ > 0 && std::ssize(n) >= 5 + keypoint_numbers_;
    if (stated_pose || has_keypoints(n)) n = n.first(5);
    if (n.size() > 5 && is_whole(n.back())) {
      const bool surely_id = n.back() > kLargestFraction;
      has_ids_ = has_ids_ || surely_id;
      has_doubt_ = has_doubt_ || (!surely_id && n.size() == 7);
      if (surely_id || (second_pass_ ? has_ids_ : n.size() == 7)) n = n.first(n.size() - 1);
    }
    if (n.size() < 7) return box_from_centre(n[1], n[2], n[3], n[4]);
    has_outlines_ = true;
    return box_around(n.subspan(1, (n.size() - 1) & ~size_t{1}));  // an odd number out is a score
  }

  // False if the first pass was right.
  bool start_second_pass() { return second_pass_ = has_outlines_ && (has_ids_ || has_doubt_); }

  bool guessed() const { return has_doubt_ && !has_ids_ && !has_outlines_; }

 private:
  int keypoint_numbers_;
  bool has_ids_ = false, has_outlines_ = false, has_doubt_ = false, second_pass_ = false;
};

std::vector<Path> label_files_among(std::span<const Path> recognised, const FileTree& tree) {
  const std::unordered_set<std::string> known(recognised.begin(), recognised.end());
  std::vector<Path> files;
  std::ranges::copy_if(tree.other_files(), std::back_inserter(files), [&](const Path& file) {
    return extension_of(file) == ".txt" && !is_class_list(file) &&
           (known.contains(file) || file_name_of(file.parent_path()) == "labels" ||
            !tree.images().for_sidecar(file).empty());
  });
  return files;
}

// Until here a label is its class's number.
void name_classes(std::map<int, std::string> names, Draft& draft) {
  for (RawSample& sample : draft.samples) {
    sample.fractions = true;
    for (Annotation& annotation : sample.annotations) {
      const auto [name, unnamed] = names.emplace(std::stoi(annotation.label), annotation.label);
      if (unnamed) {
        draft.report("unnamed class",
                     "{}:{}: no data.yaml or classes.txt names class {}; kept under its number",
                     sample.label_file.string(), annotation.line, annotation.label);
      }
      annotation.label = name->second;
    }
  }
  for (const auto& [id, name] : names) draft.declared_labels.push_back(name);
}

void read_yolo(std::span<const Path> recognised, Draft& draft) {
  const YoloConfig config = read_yolo_config(recognised, draft);
  const std::vector<Path> files = label_files_among(recognised, draft.tree);
  RowReader reader(config.keypoint_numbers);
  const auto parse = [&](const Line& row) {
    const std::vector<double> n = to_numbers(row.text);
    if (n.size() < 5) throw Error("expected the numbers class, x, y, width, height");
    if (n[0] < 0 || n[0] >= kMaxClasses || !is_whole(n[0]))
      throw Error("the class must be a whole number from 0");
    if (std::min(n[3], n[4]) > kLargestFraction)
      throw Error("the box is in pixels, but must be in fractions of the image's size");
    return Annotation{std::to_string(static_cast<int>(n[0])), reader.box_of(n)};
  };
  const size_t problems_before = draft.problems.size();
  read_rows(files, parse, draft);
  if (reader.start_second_pass()) {
    draft.samples.clear();
    draft.problems.resize(problems_before);
    read_rows(files, parse, draft);
  } else if (reader.guessed()) {
    draft.report("guess",
                 "{}: rows of seven numbers that end in 0 or 1 are taken for a box, a score and a "
                 "track's id, not for a triangle",
                 files.front().parent_path().string());
  }
  name_classes(config.names, draft);
  apply_splits(config, draft);
}

bool is_yolo(const Path& file, std::string_view start) {
  if (is_yolo_config(file, start)) return true;
  if (extension_of(file) != ".txt" || file.filename() == "gt.txt" || file.filename() == "det.txt")
    return false;
  // Rows that end in -1 are MOTChallenge's, as `fuse` and `count` write them.
  const std::vector<double> n = to_numbers(first_row(start));
  return n.size() >= 5 && (n.size() != 10 || n.back() != -1);
}

}  // namespace

const LabelFormat kYolo{"YOLO", is_yolo, read_yolo, ".txt"};

}  // namespace ocelli::data
