// CARPK: Annotations/NAME.txt, with rows of "x1 y1 x2 y2 class" in pixels.
#include "host/data/formats/format.h"

namespace ocelli::data {
namespace {

bool is_carpk(const Path& file, std::string_view start) {
  if (extension_of(file) != ".txt" || file_name_of(file.parent_path()) != "annotations")
    return false;
  const std::vector<double> n = first_row(start);
  return n.size() == 5 && n[2] > 1 && n[4] == 1;
}

void read_carpk(std::span<const Path> recognised, Draft& draft) {
  std::set<Path> folders;
  for (const Path& file : recognised) folders.insert(file.parent_path());
  std::vector<Path> files;
  std::ranges::copy_if(draft.tree.other_files(), std::back_inserter(files), [&](const Path& file) {
    return extension_of(file) == ".txt" && folders.contains(file.parent_path());
  });
  draft.read_each(files, [&](const Path& file) {
    RawSample& sample = draft.add_for_sidecar(file);
    const std::string text = read_text(file);
    for (const Line& line : lines_of(text)) {
      const std::vector<double> n = to_numbers(line.text);
      if (n.size() != 5)
        throw Error("{}:{}: expected x1 y1 x2 y2 class", file.string(), line.number);
      sample.annotations.push_back(
          {"car", box_from_corners(n[0], n[1], n[2], n[3]), false, false, line.number});
    }
  });
  draft.add_unlabelled();
  draft.apply_lists(split_lists_among(draft.tree.other_files()));
}

}  // namespace

const LabelFormat kCarpk{"CARPK", is_carpk, read_carpk, ".txt"};

}  // namespace ocelli::data
