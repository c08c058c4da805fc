// Cars seen from all round: MVMC's JSON and Carvana's boxes.txt, which one set may mix.
#include "host/data/formats/json_fields.h"

namespace ocelli::data {
namespace {

void read_mvmc(const Path& file, Draft& draft) {
  const Json root = parse_json(file);
  for (const Json& view : field(root, "annotations")) {
    RawSample& sample = draft.add_named(file, text(view, "filename"));
    sample.group = text(root, "id");
    sample.annotations.push_back({"car", box_around(numbers(view, "bbox"))});
  }
}

// Rows of "CAR_VIEW.jpg x1 y1 x2 y2".
void read_carvana(const Path& file, Draft& draft) {
  const std::string rows = read_text(file);
  for (const Line& line : lines_of(rows)) {
    const std::string name(line.text.substr(0, line.text.find_first_of(" \t")));
    const auto n = to_numbers(line.text.substr(name.size()));
    if (n.size() != 4) throw Error("{}:{}: expected image x1 y1 x2 y2", file.string(), line.number);
    RawSample& sample = draft.add_named(file, name);
    sample.group = name.substr(0, name.rfind('_'));
    sample.annotations.push_back(
        {"car", box_from_corners(n[0], n[1], n[2], n[3]), false, false, line.number});
  }
}

void read_views(const Path& file, Draft& draft) {
  extension_of(file) == ".json" ? read_mvmc(file, draft) : read_carvana(file, draft);
}

bool is_car_views(const Path& file, std::string_view start) {
  return (extension_of(file) == ".json" && has(start, "\"car_model\"")) ||
         (file_name_of(file) == "boxes.txt" && has(start, ".jpg"));
}

}  // namespace

const LabelFormat kCarViews{"Carvana or MVMC", is_car_views, each_file<read_views>};

}  // namespace ocelli::data
