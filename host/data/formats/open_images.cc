// Open Images, as Google, FiftyOne and CVAT write it: a CSV row for each box, in fractions of the
// picture. Classes are codes such as /m/01g317, which another CSV file names.
#include "host/data/formats/csv_table.h"

namespace ocelli::data {
namespace {

using ClassNames = std::unordered_map<std::string, std::string>;

void read_class_names(const Path& file, ClassNames& names, Draft& draft) {
  const std::string text = read_text(file);
  for (const Line& line : lines_of(text)) {
    const std::vector<std::string> fields = csv_fields(
        line.text, line.text[std::min(line.text.find_first_of(",;\t"), line.text.size() - 1)]);
    if (fields.size() > 1 && !fields[1].empty()) names.emplace(fields[0], fields[1]);
  }
  draft.side_files.insert(file);
}

void read_boxes(const Path& file, ClassNames& names, Draft& draft) {
  CsvTable table(file, "ImageID");
  const size_t id = table.required({"ImageID"}), label = table.required({"LabelName"});
  const std::vector edges{table.required({"XMin"}), table.required({"YMin"}),
                          table.required({"XMax"}), table.required({"YMax"})};
  const auto group = table.column({"IsGroupOf"}), confidence = table.column({"Confidence"});

  // The whole set's file lists millions of pictures, of which people download a few.
  std::unordered_map<std::string, RawSample*> samples;  // null for one that is not here
  std::vector<std::string> absent;
  while (table.next()) {
    const auto [slot, fresh] = samples.try_emplace(table.name(id));
    if (fresh && draft.tree.images().named(path_from(slot->first), file).empty()) {
      absent.push_back(slot->first);
    } else if (fresh) {
      slot->second = &draft.add_named(file, slot->first);
      slot->second->fractions = true;
    }
    if (!slot->second || (confidence && to_number(table.text(*confidence)) == 0)) continue;
    const auto [name, unnamed] = names.emplace(table.name(label), table.name(label));
    if (unnamed && name->first.starts_with("/m/")) {
      draft.report("unnamed class",
                   "{}:{}: no class-descriptions file names {}; kept under its code", file.string(),
                   table.line(), name->first);
    }
    const std::vector<double> n = table.numbers(edges);
    if (std::max(n[2], n[3]) > kLargestFraction) slot->second->fractions = false;
    const bool crowd =
        group && (to_number(table.text(*group)) == 1 || lower_case(table.text(*group)) == "true");
    slot->second->annotations.push_back(
        {name->second, box_from_corners(n[0], n[1], n[2], n[3]), false, crowd, table.line()});
  }
  if (absent.empty()) return;
  draft.report("missing image",
               "{}: found no picture for {} of its {} images, such as '{}'; left out",
               file.string(), absent.size(), samples.size(), absent.front());
}

void read_open_images(std::span<const Path> files, Draft& draft) {
  std::vector<Path> class_files;
  std::ranges::copy_if(
      draft.tree.other_files(), std::back_inserter(class_files), [](const Path& file) {
        const std::string name = file_name_of(file);
        return name == "classes.csv" || (has(name, "class-descriptions") && name.ends_with(".csv"));
      });
  ClassNames names;
  draft.read_each(class_files, [&](const Path& file) { read_class_names(file, names, draft); });
  draft.read_each(files, [&](const Path& file) { read_boxes(file, names, draft); });
}

bool is_open_images(const Path& file, std::string_view start) {
  return is_csv_with(file, start, {"imageid", "labelname", "xmin"});
}

}  // namespace

const LabelFormat kOpenImages{"Open Images", is_open_images, read_open_images};

}  // namespace ocelli::data
