#include "host/data/formats/text_rows.h"

namespace ocelli::data {

std::string_view first_row(std::string_view start) {
  for (const Line& line : lines_of(start)) {
    if (!line.text.starts_with('#')) return line.text;
  }
  return {};
}

bool is_class_list(const Path& file) {
  const std::string name = file_name_of(file);
  return name.ends_with(".names") || name == "classes.txt" || name == "labels.txt" ||
         name == "_darknet.labels";
}

std::vector<Path> with_siblings(std::span<const Path> recognised, const FileTree& tree) {
  const std::unordered_set<std::string> known(recognised.begin(), recognised.end());
  std::set<Path> folder_names;
  for (const Path& file : recognised) folder_names.insert(file.parent_path().filename());
  std::vector<Path> files;
  std::ranges::copy_if(tree.other_files(), std::back_inserter(files), [&](const Path& file) {
    return known.contains(file) ||
           (extension_of(file) == ".txt" && folder_names.contains(file.parent_path().filename()) &&
            (std::filesystem::is_empty(file) || !tree.images().for_sidecar(file).empty()));
  });
  return files;
}

void read_rows(std::span<const Path> files, const RowParser& parse, Draft& draft) {
  draft.read_each(files, [&](const Path& file) {
    RawSample& sample = draft.add_for_sidecar(file);
    const std::string text = read_text(file);
    for (const Line& line : lines_of(text)) {
      try {
        const std::optional<Annotation> found =
            line.text.starts_with('#') ? std::nullopt : parse(line);
        if (found) sample.annotations.emplace_back(*found).line = line.number;
      } catch (const Error& error) {
        throw Error("{}:{}: {}: '{}'", file.string(), line.number, error.what(),
                    excerpt(line.text));
      }
    }
  });
}

}  // namespace ocelli::data
