#include "host/data/load.h"

#include <algorithm>
#include <array>
#include <fstream>

#include "host/base/error.h"
#include "host/data/checks.h"
#include "host/data/layouts/layouts.h"
#include "host/data/splits.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;
using data::Layout;
using data::Path;

// Where a folder holds several, the earlier is read: those are what tools write, and the later
// ones what people convert them to.
const std::array kLayouts{&data::kMot,     &data::kCarViews,      &data::kCvat, &data::kVoc,
                          &data::kLabelMe, &data::kEdgeImpulse,   &data::kCoco, &data::kCarpk,
                          &data::kYolo,    &data::kTensorFlowCsv, &data::kCo3d};

using Claims = std::map<size_t, std::vector<Path>>;  // by place in kLayouts

std::string start_of(const Path& file) {
  std::string start(8192, 0);
  start.resize(
      std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  // Without byte-order marks and UTF-16's zeros, a file in any encoding is recognised.
  std::erase_if(start, [](unsigned char c) { return c == 0 || c > 127; });
  return lower_case(start);
}

void claim(const Path& file, std::string_view start, Claims& claims) {
  const auto* layout =
      std::ranges::find_if(kLayouts, [&](const Layout* l) { return l->owns(file, start); });
  if (layout != kLayouts.end()) claims[layout - kLayouts.begin()].push_back(file);
}

Claims claims_in(const data::FileTree& tree) {
  Claims claims;
  for (const Path& file : tree.other_files()) claim(file, start_of(file), claims);
  for (const auto& [folder, images] : tree.images_by_folder()) {
    if (folder.filename() != "masks") continue;
    for (const Path& image : images) claim(image, {}, claims);
  }
  return claims;
}

// A file chooses its layout. If that has a file for each picture, it stands for them all.
Claims claims_from(const Path& file, const data::FileTree& tree) {
  Claims claims;
  claim(file, start_of(file), claims);
  if (claims.empty()) return claims;
  auto& [layout, files] = *claims.begin();
  if (kLayouts[layout]->own_files.empty()) return claims;
  Claims all = claims_in(tree);
  for (const Path& other : all[layout]) {
    if (other != file && data::extension_of(other) == kLayouts[layout]->own_files)
      files.push_back(other);
  }
  return claims;
}

// A label file can be too damaged to be recognised. One that is named like the others is read all
// the same, so that the damage is named; any other of their type is reported.
void add_damaged(const Layout& layout, std::vector<Path>& files, const Claims& claims,
                 data::Draft& draft) {
  const std::string type = data::extension_of(files.front());
  if (type != ".json" && type != ".xml" && type != ".csv") return;
  std::set<Path> claimed, names;
  for (const auto& [any, its_files] : claims) claimed.insert(its_files.begin(), its_files.end());
  for (const Path& file : files) names.insert(file.filename());
  for (const Path& file : draft.tree.other_files()) {
    if (data::extension_of(file) != type || claimed.contains(file)) continue;
    if (layout.own_files.empty() ? names.contains(file.filename())
                                 : !draft.tree.image_for(file).empty()) {
      files.push_back(file);
    } else {
      draft.report("other labels", "{}: not {} boxes, so not read", file.string(), layout.name);
    }
  }
}

// The folder that holds both the labels and the pictures.
Path root_of(const Path& path) {
  const Path folder = fs::is_directory(path) ? path : path.parent_path();
  const std::string name = data::file_name_of(folder);
  return name == "annotations" && folder != path ? folder.parent_path() : folder;
}

void assign_splits(const std::vector<std::optional<Split>>& stated, uint32_t seed,
                   Inspection& inspection) {
  std::vector<Sample>& samples = inspection.dataset.samples;
  for (size_t i = 0; i < samples.size(); ++i) {
    samples[i].split = stated[i].value_or(Split::kTrain);
    inspection.own_split |= samples[i].split != Split::kTrain;
    inspection.own_val |= samples[i].split == Split::kVal;
  }
  if (inspection.own_split) data::find_leaks(inspection);
  if (!inspection.own_val) data::hold_out(inspection.dataset, seed);
}

}  // namespace

Inspection inspect_dataset(const fs::path& given, uint32_t seed) {
  if (!fs::exists(given)) throw Error("{}: no such file or folder", given.string());
  const Path path = (fs::absolute(given).lexically_normal() / "").parent_path();
  data::FileTree tree(root_of(path));
  const Claims claims = fs::is_directory(path) ? claims_in(tree) : claims_from(path, tree);
  if (claims.empty()) {
    throw Error(
        "{}: found no labels{}. Ocelli reads VOC, COCO, YOLO, CVAT, LabelMe, Edge Impulse, "
        "TensorFlow CSV, MOTChallenge, CARPK and CO3D; give the folder that holds both images and "
        "labels",
        given.string(), data::extension_of(path) == ".zip" ? ", as it is not unpacked" : "");
  }

  auto [chosen, files] = std::pair<size_t, std::vector<Path>>(*claims.begin());
  data::Draft draft(tree);
  draft.partial = !fs::is_directory(path) && kLayouts[chosen]->own_files.empty();
  for (const auto& [other, unread] : claims) {
    if (other == chosen) continue;
    draft.report("other labels", "{}{}: {} labels, not read; name the file to use it",
                 unread.front().string(), unread.size() > 1 ? " and more" : "",
                 kLayouts[other]->name);
  }
  if (fs::is_directory(path)) add_damaged(*kLayouts[chosen], files, claims, draft);
  kLayouts[chosen]->read(files, draft);
  data::Checked checked = data::check(draft);

  Inspection inspection;
  inspection.dataset = std::move(checked.dataset);
  inspection.layout = kLayouts[chosen]->name;
  inspection.problems = std::move(draft.problems);
  if (inspection.dataset.samples.empty() &&
      std::ranges::none_of(inspection.problems, &Problem::fatal)) {
    throw Error("{}: its {} files label no images\n{}", given.string(), inspection.layout,
                summary_of(inspection.problems, 1));
  }
  assign_splits(checked.stated_splits, seed, inspection);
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
