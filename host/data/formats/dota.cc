// DOTA, which Roboflow calls "YOLOv5 Oriented Bounding Boxes": labelTxt/NAME.txt. A row has four
// corners in pixels, the class, and a flag for difficult objects.
#include "host/data/formats/text_rows.h"

namespace ocelli::data {
namespace {

constexpr std::string_view kSeparators = " \t,;";
constexpr int kCoordinates = 8;

bool is_heading(std::string_view row) {
  return row.starts_with("imagesource:") || row.starts_with("gsd:") ||
         row.starts_with("acquisition");
}

std::optional<Annotation> try_to_parse(std::string_view row) {
  row = row.substr(0, row.find_last_not_of(kSeparators) + 1);
  size_t name = 0;
  for (int i = 0; i < kCoordinates; ++i) {
    name = row.find_first_not_of(kSeparators, row.find_first_of(kSeparators, name));
  }
  if (name == std::string_view::npos) return std::nullopt;
  const std::vector<double> corners = to_numbers(row.substr(0, name));
  if (corners.size() != kCoordinates) return std::nullopt;
  std::string_view label = row.substr(name);
  const size_t gap = label.find_last_of(kSeparators);
  const std::optional<double> flag =
      gap == label.npos ? std::nullopt : to_number(label.substr(gap + 1));
  if (flag) label = label.substr(0, label.find_last_not_of(kSeparators, gap) + 1);
  // Numbers here would be the rest of a row that was cut in the wrong place.
  if (to_numbers(label).size() > 1) return std::nullopt;
  return Annotation{csv_fields(label, '\n').front(), box_around(corners), flag.value_or(0) != 0};
}

std::optional<Annotation> parse(const Line& row) {
  if (is_heading(row.text)) return std::nullopt;
  if (std::optional<Annotation> found = try_to_parse(row.text)) return found;
  throw Error("expected x1 y1 x2 y2 x3 y3 x4 y4 class difficult");
}

void read_dota(std::span<const Path> files, Draft& draft) {
  read_rows(with_siblings(files, draft.tree), parse, draft);
}

bool is_dota(const Path& file, std::string_view start) {
  if (extension_of(file) != ".txt") return false;
  // A row of numbers alone is a YOLO outline, unless the folder's name says otherwise.
  const std::string_view row = first_row(start);
  const size_t numbers = to_numbers(row).size();
  const bool named = numbers == 0 || (numbers == kCoordinates + 2 &&
                                      file_name_of(file.parent_path()) == "labeltxt");
  return is_heading(row) || (named && try_to_parse(row));
}

}  // namespace

const LabelFormat kDota{"DOTA", is_dota, read_dota, ".txt"};

}  // namespace ocelli::data
