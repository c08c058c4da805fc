// KITTI's objects: label_2/NAME.txt. A row has the class, three numbers, the box's corners in
// pixels, seven numbers for the box in space, and perhaps a score.
#include "host/data/formats/text_rows.h"

namespace ocelli::data {
namespace {

constexpr size_t kNumbers = 14;

// CVAT writes class names with their spaces, and those may hold numbers too.
std::optional<Annotation> try_to_parse(std::string_view row) {
  constexpr int kMostWords = 8;
  size_t end = 0;
  for (int words = 0; words < kMostWords; ++words) {
    end = row.find_first_of(" \t,;", row.find_first_not_of(" \t", end));
    if (end == std::string_view::npos) break;
    const std::vector<double> n = to_numbers(row.substr(end + 1));
    // The first number is the share of the object that is cut off, or -1.
    if ((n.size() != kNumbers && n.size() != kNumbers + 1) || std::abs(n[0]) > 1) continue;
    return Annotation{csv_fields(row.substr(0, end), '\n').front(),
                      box_from_corners(n[3], n[4], n[5], n[6])};
  }
  return std::nullopt;
}

std::optional<Annotation> parse(const Line& row) {
  if (std::optional<Annotation> found = try_to_parse(row.text)) return found;
  throw Error("expected a class and {} numbers, of which the fourth to seventh are the box",
              kNumbers);
}

void read_kitti(std::span<const Path> files, Draft& draft) {
  read_rows(with_siblings(files, draft.tree), parse, draft);
  // KITTI's own test.txt numbers the unlabelled pictures, which have the names of labelled ones.
  std::vector<SplitList> lists = split_lists_among(draft.tree.other_files());
  if (file_name_of(files.back().parent_path().parent_path()) == "training") {
    std::erase_if(lists, [](const SplitList& list) { return list.second == Split::kTest; });
  }
  draft.apply_lists(lists);
}

bool is_kitti(const Path& file, std::string_view start) {
  if (extension_of(file) != ".txt") return false;
  // A row of numbers alone is a YOLO outline, unless the folder's name says otherwise.
  const std::string_view row = first_row(start);
  return (file_name_of(file.parent_path()) == "label_2" || to_numbers(row).empty()) &&
         try_to_parse(row);
}

}  // namespace

const LabelFormat kKitti{"KITTI", is_kitti, read_kitti, ".txt"};

}  // namespace ocelli::data
