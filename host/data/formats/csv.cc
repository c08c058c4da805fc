// TensorFlow's CSV: a row for each box, with columns xmin, ymin, xmax and ymax in any order.
#include "host/data/formats/format.h"

namespace ocelli::data {
namespace {

struct CsvHeading {
  char separator;
  std::vector<std::string> names;

  std::optional<size_t> column(std::initializer_list<const char*> spellings) const {
    for (const char* spelling : spellings) {
      if (const auto found = find_label(names, spelling)) return *found;
    }
    return std::nullopt;
  }
};

std::optional<CsvHeading> heading_in(std::string_view line) {
  for (const char separator : {',', ';', '\t', '|'}) {
    CsvHeading heading{separator, csv_fields(line, separator)};
    if (heading.column({"xmin"}) && heading.column({"ymax"})) return heading;
  }
  return std::nullopt;
}

bool is_heading(const Line& line) { return heading_in(line.text).has_value(); }

void read_csv(const Path& file, Draft& draft) {
  const std::string text = read_text(file);
  const std::vector<Line> lines = lines_of(text);
  const auto top = std::ranges::find_if(lines, is_heading);
  const std::optional<CsvHeading> found = top == lines.end() ? std::nullopt : heading_in(top->text);
  if (!found) throw Error("no row names the columns xmin, ymin, xmax and ymax");
  const CsvHeading& heading = *found;
  const auto required = [&](std::initializer_list<const char*> spellings) {
    if (const auto column = heading.column(spellings)) return *column;
    throw Error("{}:{}: there is no column '{}'", file.string(), top->number, *spellings.begin());
  };
  const size_t name = required({"filename", "image", "file", "path"});
  const size_t label = required({"class", "label", "class name"});
  const std::array edges{required({"xmin"}), required({"ymin"}), required({"xmax"}),
                         required({"ymax"})};
  const auto width = heading.column({"width"}), height = heading.column({"height"});

  std::unordered_map<std::string, RawSample*> samples;
  for (const Line& line : std::span(top + 1, lines.end())) {
    if (line.text == top->text) continue;  // files joined end to end
    std::vector<std::string> fields = csv_fields(line.text, heading.separator);
    fields.resize(std::max(fields.size(), heading.names.size()));
    const auto number = [&](size_t column) {
      if (const std::optional<double> value = to_number(fields[column])) return *value;
      throw Error("{}:{}: {} is '{}', which is not a number", file.string(), line.number,
                  heading.names[column], excerpt(fields[column]));
    };
    if (fields[name].empty())
      throw Error("{}:{}: the file name is empty", file.string(), line.number);
    RawSample*& sample = samples[fields[name]];
    if (!sample) sample = &draft.add_named(file, fields[name]);
    if (std::ranges::all_of(edges, [&](size_t i) { return fields[i].empty(); }) &&
        fields[label].empty()) {
      continue;  // a picture with no objects
    }
    if (fields[label].empty()) throw Error("{}:{}: the class is empty", file.string(), line.number);
    std::vector numbers{fields[edges[0]], fields[edges[1]], fields[edges[2]], fields[edges[3]]};
    if (width && height) numbers.insert(numbers.end(), {fields[*width], fields[*height]});
    if (groups_thousands(numbers, heading.separator)) {
      throw Error("{}:{}: save the numbers with no thousands separator: '{}'", file.string(),
                  line.number, excerpt(line.text));
    }
    if (width && height && !fields[*width].empty()) {
      sample->width = side_from(number(*width));
      sample->height = side_from(number(*height));
    }
    const Box box =
        box_from_corners(number(edges[0]), number(edges[1]), number(edges[2]), number(edges[3]));
    sample->fractions =
        std::max(box.x2, box.y2) <= 1 && (sample->fractions || sample->annotations.empty());
    sample->annotations.push_back({fields[label], box, false, false, line.number});
  }
}

bool is_csv(const Path& file, std::string_view start) {
  return (extension_of(file) == ".csv" || extension_of(file) == ".tsv") &&
         std::ranges::any_of(lines_of(start), is_heading);
}

}  // namespace

const LabelFormat kCsv{"TensorFlow CSV", is_csv, each_file<read_csv, true>};

}  // namespace ocelli::data
