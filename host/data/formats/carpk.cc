// CARPK: Annotations/NAME.txt, with rows of "x1 y1 x2 y2 class" in pixels.
#include "host/data/formats/text_rows.h"

namespace ocelli::data {
namespace {

std::optional<Annotation> parse(const Line& row) {
  const std::vector<double> n = to_numbers(row.text);
  if (n.size() != 5) throw Error("expected x1 y1 x2 y2 class");
  return Annotation{"car", box_from_corners(n[0], n[1], n[2], n[3])};
}

void read_carpk(std::span<const Path> files, Draft& draft) {
  read_rows(with_siblings(files, draft.tree), parse, draft);
  draft.apply_lists(split_lists_among(draft.tree.other_files()));
}

bool is_carpk(const Path& file, std::string_view start) {
  if (extension_of(file) != ".txt" || file_name_of(file.parent_path()) != "annotations")
    return false;
  const std::vector<double> n = to_numbers(first_row(start));
  return n.size() == 5 && n[2] > 1 && n[4] == 1;
}

}  // namespace

const LabelFormat kCarpk{"CARPK", is_carpk, read_carpk, ".txt"};

}  // namespace ocelli::data
