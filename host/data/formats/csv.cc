// TensorFlow's CSV: a row for each box, with columns xmin, ymin, xmax and ymax in any order.
#include "host/data/formats/csv_table.h"

namespace ocelli::data {
namespace {

void read_csv(const Path& file, Draft& draft) {
  CsvTable table(file, "xmin");
  const size_t name =
      table.required({"filename", "image", "file", "path", "image name", "image path", "image id"});
  const size_t label =
      table.required({"class", "label", "class name", "label name", "category", "name"});
  const std::vector edges{table.required({"xmin"}), table.required({"ymin"}),
                          table.required({"xmax"}), table.required({"ymax"})};
  const auto width = table.column({"width"}), height = table.column({"height"});

  std::unordered_map<std::string, RawSample*> samples;
  while (table.next()) {
    RawSample*& sample = samples[table.name(name)];
    if (!sample) sample = &draft.add_named(file, table.name(name));
    const auto is_empty = [&](size_t column) { return table.text(column).empty(); };
    if (is_empty(label) && std::ranges::all_of(edges, is_empty)) continue;  // it has no objects
    std::vector<size_t> columns = edges;
    if (width && height && !is_empty(*width)) columns.insert(columns.end(), {*width, *height});
    const std::vector<double> n = table.numbers(columns);
    if (n.size() > edges.size()) {
      sample->width = side_from(n[4]);
      sample->height = side_from(n[5]);
    }
    sample->annotations.push_back(
        {table.name(label), box_from_corners(n[0], n[1], n[2], n[3]), false, false, table.line()});
  }
}

bool is_csv(const Path& file, std::string_view start) {
  return is_csv_with(file, start, {"xmin", "ymax"});
}

}  // namespace

const LabelFormat kCsv{"TensorFlow CSV", is_csv, each_file<read_csv>};

}  // namespace ocelli::data
