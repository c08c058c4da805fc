// Rows of boxes in pixels: TensorFlow's CSV, MOTChallenge and CARPK.
#include <algorithm>
#include <array>

#include "host/base/error.h"
#include "host/data/layouts/layouts.h"
#include "host/data/mot.h"

namespace ocelli::data {
namespace {

namespace fs = std::filesystem;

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

  std::unordered_map<std::string, Entry*> entries;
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
    Entry*& entry = entries[fields[name]];
    if (!entry) entry = &draft.add_named(file, fields[name]);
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
      entry->width = std::clamp(number(*width), 0.0, 1e9);
      entry->height = std::clamp(number(*height), 0.0, 1e9);
    }
    const Box box =
        box_from_corners(number(edges[0]), number(edges[1]), number(edges[2]), number(edges[3]));
    entry->fractions = std::max(box.x2, box.y2) <= 1 && (entry->fractions || entry->marks.empty());
    entry->marks.push_back({fields[label], box, false, false, line.number});
  }
}

// From gt/labels.txt, as CVAT writes it, or else MOT16's.
std::vector<std::string> mot_classes(const Path& folder, Draft& draft) {
  if (!fs::exists(folder / "gt/labels.txt")) {
    return {"person",    "person on vehicle",      "car",           "bicycle",
            "motorbike", "non-motorised vehicle",  "static person", "distractor",
            "occluder",  "occluder on the ground", "full occluder", "reflection",
            "crowd"};
  }
  const std::string text = read_text(folder / "gt/labels.txt");
  std::vector<std::string> names;
  for (const Line& line : lines_of(text)) names.emplace_back(line.text);
  draft.declared_labels.insert(draft.declared_labels.end(), names.begin(), names.end());
  return names;
}

void read_mot(const Path& info, Draft& draft) {
  const Path folder = info.parent_path(), file = folder / "gt/gt.txt";
  if (!fs::exists(file)) {
    draft.report("sequence without labels", "{}: there is no gt/gt.txt; left out", folder.string());
    return;
  }
  const MotSequence sequence = read_mot_sequence(folder);
  const std::vector<std::string> names = mot_classes(folder, draft);
  std::map<int, std::vector<Mark>> frames;
  for (const MotRow& row : read_mot_rows(file)) {
    const size_t id = std::max(row.label, 1);
    frames[row.frame].push_back({id <= names.size() ? names[id - 1] : std::to_string(id), row.box,
                                 row.score == 0, false, row.line});
  }
  // Some sets number their pictures with five or eight digits.
  std::map<int, Path> by_number;
  for (const Path& picture : draft.tree.images_in(sequence.image(1).parent_path())) {
    const double frame = to_number(picture.stem().native()).value_or(0);
    if (frame < 1 || frame > kMaxMotFrames) continue;
    by_number[static_cast<int>(frame)] = picture;
    frames.try_emplace(static_cast<int>(frame));
  }
  for (auto& [frame, marks] : frames) {
    draft.entries.push_back({file, sequence.image(frame).filename(), by_number[frame],
                             sequence.width, sequence.height, false, std::move(marks), std::nullopt,
                             folder.lexically_relative(draft.tree.root())});
  }
}

// "x1 y1 x2 y2 class", where a YOLO row would end in fractions.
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
    Entry& entry = draft.add_beside(file);
    const std::string text = read_text(file);
    for (const Line& line : lines_of(text)) {
      const std::vector<double> n = to_numbers(line.text);
      if (n.size() != 5)
        throw Error("{}:{}: expected x1 y1 x2 y2 class", file.string(), line.number);
      entry.marks.push_back(
          {"car", box_from_corners(n[0], n[1], n[2], n[3]), false, false, line.number});
    }
  });
  draft.add_unlabelled();
  draft.apply_lists(split_lists_among(draft.tree.other_files()));
}

}  // namespace

const Layout kTensorFlowCsv{
    "TensorFlow CSV",
    [](const Path& file, std::string_view start) {
      return (extension_of(file) == ".csv" || extension_of(file) == ".tsv") &&
             std::ranges::any_of(lines_of(start), is_heading);
    },
    [](std::span<const Path> files, Draft& draft) {
      draft.read_each(files, [&](const Path& file) { read_csv(file, draft); });
      draft.add_unlabelled();
    }};

const Layout kMot{
    "MOTChallenge",
    [](const Path& file, std::string_view) { return file.filename() == "seqinfo.ini"; },
    [](std::span<const Path> files, Draft& draft) {
      draft.read_each(files, [&](const Path& file) { read_mot(file, draft); });
    }};

const Layout kCarpk{"CARPK", is_carpk, read_carpk, ".txt"};

}  // namespace ocelli::data
