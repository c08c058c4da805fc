#include "host/data/formats/yolo_config.h"

#include <yaml-cpp/yaml.h>

#include "host/data/formats/text_rows.h"

namespace ocelli::data {
namespace {

namespace fs = std::filesystem;

bool is_yaml(const Path& file) {
  return extension_of(file) == ".yaml" || extension_of(file) == ".yml";
}

// Paths in these files are often another machine's, so leading folders are dropped until one
// exists.
Path locate(std::string_view text, std::initializer_list<Path> bases) {
  const Path path = path_from(text);
  for (auto first = path.begin(); first != path.end(); ++first) {
    Path rest;
    for (auto part = first; part != path.end(); ++part) rest /= *part;
    // Roboflow writes ../train/images for train/images.
    for (const Path& tail :
         {rest.native().starts_with("../") ? rest.lexically_relative("..") : rest, rest}) {
      for (const Path& base : bases) {
        Path found = ((base / tail).lexically_normal() / "").parent_path();
        if (std::error_code error; fs::exists(found, error)) return found;
      }
    }
  }
  return {};
}

void add_source(const Path& file, std::string_view text, const Path& base, Split split,
                YoloConfig& config, Draft& draft) {
  const Path source = locate(text, {base, file.parent_path()});
  if (source.empty()) {
    draft.report("missing split", "{}: found no '{}' for {}", file.string(), text, name_of(split));
  } else if (fs::is_directory(source) || is_image(source)) {
    // What is given for both train and val counts as train only.
    Split& its = config.sources.emplace(source, split).first->second;
    its = std::min(its, split);
  } else {
    config.lists.emplace_back(source, split);
  }
}

void read_yaml(const Path& file, YoloConfig& config, Draft& draft) {
  const YAML::Node root = YAML::Load(read_text(file));
  if (!root.IsMap()) throw Error("expected keys such as names and train");
  const YAML::Node names = root["names"];
  if (names.IsScalar()) {
    const Path list = locate(names.as<std::string>(), {file.parent_path()});
    if (list.empty()) throw Error("names must be a list, such as [cat, dog]");
    config.names = draft.read_class_list(list);
  }
  for (const auto& item : names) {
    const bool listed = names.IsSequence();
    config.names.emplace(listed ? std::ssize(config.names) : item.first.as<int>(),
                         (listed ? YAML::Node(item) : item.second).as<std::string>());
  }
  if (const YAML::Node shape = root["kpt_shape"]) {
    config.keypoint_numbers = shape[0].as<int16_t>() * shape[1].as<int16_t>();
  }
  const Path base = file.parent_path() / path_from(root["path"].as<std::string>("."));
  for (const auto& item : root) {
    const std::optional<Split> split = split_named(item.first.as<std::string>(""));
    if (!split || item.second.IsNull() || item.second.IsMap()) continue;
    for (const std::string& source : item.second.IsSequence()
                                         ? item.second.as<std::vector<std::string>>()
                                         : std::vector{item.second.as<std::string>()}) {
      if (!source.empty()) add_source(file, source, base, *split, config, draft);
    }
  }
}

void read_darknet_data(const Path& file, YoloConfig& config, Draft& draft) {
  const std::string text = read_text(file);
  for (const Line& line : lines_of(text)) {
    const size_t equals = line.text.find('=');
    const std::optional<Split> split = split_named(trimmed(line.text.substr(0, equals)));
    if (!split || equals == std::string_view::npos) continue;
    add_source(file, csv_fields(line.text.substr(equals + 1), '\n').front(), file.parent_path(),
               *split, config, draft);
  }
}

void read_names(const Path& file, YoloConfig& config, Draft& draft) {
  const std::map<int, std::string> names = draft.read_class_list(file);
  if (config.names.empty()) config.names = names;
  if (names != config.names) throw Error("names other classes than the files before it");
}

void read_best_yaml(std::span<const Path> files, YoloConfig& config, Draft& draft) {
  const Path chosen = std::ranges::min(files, {}, [](const Path& file) {
    return std::pair(std::ranges::distance(file), file.stem() != "data");
  });
  for (const Path& file : files) {
    if (file != chosen)
      draft.report("other labels", "{}: not read; name it to use it", file.string());
  }
  draft.read_each({&chosen, 1}, [&](const Path& file) { read_yaml(file, config, draft); });
  std::vector<Path> lists;
  std::ranges::copy_if(draft.tree.other_files(), std::back_inserter(lists),
                       [](const Path& file) { return file_name_of(file) == "classes.txt"; });
  draft.read_each(lists, [&](const Path& file) {
    if (draft.read_class_list(file) == config.names) return;
    draft.report("other labels", "{}: names other classes than {}, which is used", file.string(),
                 chosen.string());
  });
}

// Adds a folder of pictures and the folder of their labels.
void add_folder(const Path& folder, FileTree& tree) {
  tree.add(folder);
  std::string labels = (folder / "").native();
  if (const size_t at = labels.rfind("/images/"); at != std::string::npos) {
    labels.replace(at, 8, "/labels/").pop_back();
    if (fs::is_directory(labels)) tree.add(labels);
  }
}

}  // namespace

bool is_yolo_config(const Path& file, std::string_view start) {
  if (extension_of(file) == ".data") return has(start, "classes");
  if (!is_yaml(file)) return file_name_of(file) == "classes.txt";
  if (!has(start, "names") && !has(start, "train") && !has(start, "val")) return false;
  try {
    const YAML::Node root = YAML::Load(read_text(file));
    return root.IsMap() && root["names"];
  } catch (const std::exception&) {
    return has(start, "names");  // so that the damage is reported
  }
}

YoloConfig read_yolo_config(std::span<const Path> files, Draft& draft) {
  YoloConfig config;
  std::vector<Path> described;
  std::ranges::copy_if(files, std::back_inserter(described), is_yaml);
  if (!described.empty()) {
    read_best_yaml(described, config, draft);
  } else {
    std::ranges::copy_if(
        draft.tree.other_files(), std::back_inserter(described),
        [](const Path& file) { return is_class_list(file) || extension_of(file) == ".data"; });
    draft.read_each(described, [&](const Path& file) {
      is_class_list(file) ? read_names(file, config, draft)
                          : read_darknet_data(file, config, draft);
    });
    if (config.lists.empty()) config.lists = split_lists_among(draft.tree.other_files());
  }
  // A list that is given for both train and val counts as train only.
  std::ranges::stable_sort(config.lists, {}, &SplitList::second);
  std::set<Path> seen;
  std::erase_if(config.lists,
                [&](const SplitList& list) { return !seen.insert(list.first).second; });
  for (const auto& [source, split] : config.sources) {
    const Path folder = is_image(source) ? source.parent_path() : source;
    if (seen.insert(folder).second) add_folder(folder, draft.tree);
  }
  return config;
}

void apply_splits(const YoloConfig& config, Draft& draft) {
  std::erase_if(draft.samples, [&](RawSample& sample) {
    if (config.sources.empty() || sample.image.empty()) return false;
    for (Path source = sample.image; source.has_filename() && !sample.split;
         source = source.parent_path()) {
      if (const auto found = config.sources.find(source); found != config.sources.end())
        sample.split = found->second;
    }
    if (sample.split || !config.lists.empty()) return false;
    draft.report("image in no list", "{}: outside what the YAML file names; left out",
                 sample.image.string());
    draft.reported_images.insert(sample.image);
    return true;
  });
  draft.apply_lists(config.lists);
}

}  // namespace ocelli::data
