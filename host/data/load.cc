#include "host/data/load.h"

#include <array>
#include <fstream>

#include "host/data/checks.h"
#include "host/data/formats/format.h"
#include "host/data/splits.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;
using namespace data;

const std::array kFormats{OCELLI_LABEL_FORMATS};

using FilesByFormat = std::map<size_t, std::vector<Path>>;  // the key is an index into kFormats

std::string start_of(const Path& file) {
  std::string start(8192, 0);
  start.resize(
      std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  // Without byte-order marks and UTF-16's zeros, a file in any encoding is recognised.
  std::erase_if(start, [](unsigned char c) { return c == 0 || c > 127; });
  return lower_case(start);
}

void recognise(const Path& file, std::string_view start, FilesByFormat& found) {
  const auto* format =
      std::ranges::find_if(kFormats, [&](const auto& f) { return f.recognises(file, start); });
  if (format != kFormats.end()) found[format - kFormats.begin()].push_back(file);
}

FilesByFormat label_files_in(const FileTree& tree) {
  FilesByFormat found;
  for (const Path& file : tree.other_files()) recognise(file, start_of(file), found);
  for (const auto& [folder, images] : tree.images_by_folder()) {
    if (folder.filename() != "masks") continue;
    for (const Path& image : images) recognise(image, {}, found);
  }
  return found;
}

// The one file that the user named or, if it is a sidecar, all the sidecars of its format.
FilesByFormat label_files_like(const Path& file, const FileTree& tree) {
  FilesByFormat found;
  recognise(file, start_of(file), found);
  if (found.empty()) return found;
  auto& [format, files] = *found.begin();
  if (kFormats[format].sidecar_extension.empty()) return found;
  FilesByFormat all = label_files_in(tree);
  for (const Path& other : all[format]) {
    if (other != file && extension_of(other) == kFormats[format].sidecar_extension)
      files.push_back(other);
  }
  return found;
}

// A label file can be too damaged to be recognised. If it is named like the recognised ones, it is
// read anyway so that the error shows. Other unrecognised files of their type are reported.
void add_damaged(const LabelFormat& format, std::vector<Path>& files, const FilesByFormat& found,
                 Draft& draft) {
  const std::string type = extension_of(files.front());
  if (type != ".json" && type != ".xml" && type != ".csv") return;
  std::set<Path> recognised, names;
  for (const auto& [any, its_files] : found) recognised.insert(its_files.begin(), its_files.end());
  for (const Path& file : files) names.insert(file.filename());
  for (const Path& file : draft.tree.other_files()) {
    if (extension_of(file) != type || recognised.contains(file)) continue;
    if (format.sidecar_extension.empty() ? names.contains(file.filename())
                                         : !draft.tree.image_for(file).empty()) {
      files.push_back(file);
    } else {
      draft.report("other labels", "{}: not {} boxes, so not read", file.string(), format.name);
    }
  }
}

// The folder that holds both the labels and the pictures.
Path root_of(const Path& path) {
  const Path folder = fs::is_directory(path) ? path : path.parent_path();
  const std::string name = file_name_of(folder);
  return name == "annotations" && folder != path ? folder.parent_path() : folder;
}

void assign_splits(uint32_t seed, Inspection& inspection) {
  for (const Sample& sample : inspection.dataset.samples) {
    inspection.own_split |= sample.split != Split::kTrain;
    inspection.own_val |= sample.split == Split::kVal;
  }
  if (inspection.own_split) find_leaks(inspection);
  if (!inspection.own_val) hold_out(inspection.dataset, seed);
}

}  // namespace

Inspection inspect_dataset(const fs::path& given, uint32_t seed) {
  if (!fs::exists(given)) throw Error("{}: no such file or folder", given.string());
  const Path path = (fs::absolute(given).lexically_normal() / "").parent_path();
  FileTree tree(root_of(path));
  const FilesByFormat found =
      fs::is_directory(path) ? label_files_in(tree) : label_files_like(path, tree);
  if (found.empty()) {
    std::string names;
    for (const LabelFormat& format : kFormats) names += fmt::format("{}, ", format.name);
    throw Error("{}: found no labels{}. Ocelli reads {}so give a folder of those and their images",
                given.string(), extension_of(path) == ".zip" ? ", as it is not unpacked" : "",
                names);
  }

  auto [chosen, files] = std::pair<size_t, std::vector<Path>>(*found.begin());
  Draft draft(tree);
  draft.partial = !fs::is_directory(path) && kFormats[chosen].sidecar_extension.empty();
  for (const auto& [other, unread] : found) {
    if (other == chosen) continue;
    draft.report("other labels", "{}{}: {} labels, not read; name the file to use it",
                 unread.front().string(), unread.size() > 1 ? " and more" : "",
                 kFormats[other].name);
  }
  if (fs::is_directory(path)) add_damaged(kFormats[chosen], files, found, draft);
  kFormats[chosen].read(files, draft);

  Inspection inspection;
  inspection.dataset = check(draft);
  inspection.layout = kFormats[chosen].name;
  inspection.problems = std::move(draft.problems);
  if (inspection.dataset.samples.empty() &&
      std::ranges::none_of(inspection.problems, &Problem::fatal)) {
    throw Error("{}: its {} files label no images\n{}", given.string(), inspection.layout,
                summary_of(inspection.problems, 1));
  }
  assign_splits(seed, inspection);
  return inspection;
}

void throw_if_fatal(const Inspection& inspection) {
  const auto fatal = std::ranges::find_if(inspection.problems, &Problem::fatal);
  if (fatal != inspection.problems.end()) throw Error("{}", printable(fatal->message));
}

Dataset usable_part(const Inspection& inspection) {
  throw_if_fatal(inspection);
  Dataset dataset{inspection.dataset.labels, {}};
  for (size_t i = 0; i < inspection.dataset.samples.size(); ++i) {
    const Sample& sample = inspection.dataset.samples[i];
    if (sample.image.empty() || std::ranges::binary_search(inspection.leaks, i)) continue;
    dataset.samples.push_back(sample);
  }
  const std::string summary = summary_of(inspection.problems, 1);
  if (dataset.samples.empty())
    throw Error("none of the data set's pictures was found\n{}", summary);
  if (!summary.empty()) fmt::print(stderr, "In the labels (`ocelli data` lists all):\n{}", summary);
  return dataset;
}

std::string summary_of(std::span<const Problem> problems, size_t examples) {
  std::map<std::string, std::vector<const Problem*>> by_kind;
  for (const Problem& problem : problems) by_kind[problem.kind].push_back(&problem);
  std::string text;
  for (const auto& [kind, list] : by_kind) {
    text += fmt::format("  {}: {}\n", kind, list.size());
    for (const Problem* problem : std::span(list).first(std::min(examples, list.size()))) {
      text += fmt::format("    {}\n", printable(problem->message));
    }
  }
  return text;
}

}  // namespace ocelli
