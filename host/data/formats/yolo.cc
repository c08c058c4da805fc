// YOLO: a text file a picture, with rows of "class x y width height" in fractions of its size. What
// names the classes and the splits differs: data.yaml (Ultralytics, Roboflow), obj.data and
// obj.names (Darknet), or classes.txt (LabelImg).
#include <yaml-cpp/yaml.h>

#include "host/data/formats/format.h"

namespace ocelli::data {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxClasses = 100'000;

struct Config {
  std::map<int, std::string> names;
  std::vector<std::pair<Path, Split>> lists, folders;
  int keypoint_numbers = 0;  // how many numbers follow the box in a pose set
};

bool is_yaml(const Path& file) {
  return extension_of(file) == ".yaml" || extension_of(file) == ".yml";
}

bool is_names_file(const Path& file) {
  const std::string name = file_name_of(file);
  return name.ends_with(".names") || name == "classes.txt" || name == "labels.txt" ||
         name == "_darknet.labels";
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
                Config& config, Draft& draft) {
  const Path source = locate(text, {base, file.parent_path()});
  if (source.empty()) {
    draft.report("missing split", "{}: found no '{}' for {}", file.string(), text, name_of(split));
  } else {
    (fs::is_directory(source) ? config.folders : config.lists).emplace_back(source, split);
  }
}

void read_yaml(const Path& file, Config& config, Draft& draft) {
  const YAML::Node root = YAML::Load(read_text(file));
  if (!root.IsMap()) throw Error("expected keys such as names and train");
  for (const auto& item : root["names"]) {
    const bool listed = root["names"].IsSequence();
    config.names.emplace(listed ? std::ssize(config.names) : item.first.as<int>(),
                         (listed ? YAML::Node(item) : item.second).as<std::string>());
  }
  if (const YAML::Node shape = root["kpt_shape"]) {
    config.keypoint_numbers = shape[0].as<int16_t>() * shape[1].as<int16_t>();
  }
  const Path base = file.parent_path() / path_from(root["path"].as<std::string>("."));
  for (const auto& item : root) {
    const std::optional<Split> split = split_named(item.first.as<std::string>(""));
    if (!split || item.second.IsNull()) continue;
    for (const std::string& source : item.second.IsSequence()
                                         ? item.second.as<std::vector<std::string>>()
                                         : std::vector{item.second.as<std::string>()}) {
      if (!source.empty()) add_source(file, source, base, *split, config, draft);
    }
  }
}

void read_darknet_data(const Path& file, Config& config, Draft& draft) {
  const std::string text = read_text(file);
  for (const Line& line : lines_of(text)) {
    const size_t equals = line.text.find('=');
    const std::optional<Split> split = split_named(trimmed(line.text.substr(0, equals)));
    if (!split || equals == std::string_view::npos) continue;
    add_source(file, csv_fields(line.text.substr(equals + 1), '\n').front(), file.parent_path(),
               *split, config, draft);
  }
}

void read_names(const Path& file, Config& config) {
  const std::string text = read_text(file);
  std::map<int, std::string> names;
  for (const Line& line : lines_of(text)) names.emplace(names.size(), line.text);
  if (config.names.empty()) config.names = names;
  if (names != config.names) throw Error("names other classes than the files before it");
}

// A folder or list that is given for both train and val counts as train only.
void drop_repeated_sources(std::vector<std::pair<Path, Split>>& sources) {
  std::ranges::stable_sort(sources, {}, &std::pair<Path, Split>::second);
  std::set<Path> seen;
  std::erase_if(sources, [&](const auto& source) { return !seen.insert(source.first).second; });
}

Config read_config(std::span<const Path> files, Draft& draft) {
  Config config;
  std::vector<Path> described;
  std::ranges::copy_if(files, std::back_inserter(described), is_yaml);
  if (!described.empty()) {
    const Path chosen = std::ranges::min(described, {}, [](const Path& file) {
      return std::pair(std::ranges::distance(file), file.stem() != "data");
    });
    for (const Path& file : described) {
      if (file != chosen)
        draft.report("other labels", "{}: not read; name it to use it", file.string());
    }
    draft.read_each({&chosen, 1}, [&](const Path& file) { read_yaml(file, config, draft); });
  } else {
    std::ranges::copy_if(
        draft.tree.other_files(), std::back_inserter(described),
        [](const Path& file) { return is_names_file(file) || extension_of(file) == ".data"; });
    draft.read_each(described, [&](const Path& file) {
      is_names_file(file) ? read_names(file, config) : read_darknet_data(file, config, draft);
    });
    if (config.lists.empty()) config.lists = split_lists_among(draft.tree.other_files());
  }
  drop_repeated_sources(config.lists);
  drop_repeated_sources(config.folders);
  return config;
}

// A row is a box, a box and a score, or an outline.
Box box_of(std::span<const double> n) {
  if (n.size() > 5) return box_around(n.first(n.size() & ~size_t{1}));
  return box_from_corners(n[0] - n[2] / 2, n[1] - n[3] / 2, n[0] + n[2] / 2, n[1] + n[3] / 2);
}

void read_rows(RawSample& sample, Config& config, Draft& draft) {
  const std::string text = read_text(sample.label_file);
  sample.fractions = true;
  for (const Line& line : lines_of(text)) {
    if (line.text.starts_with('#')) continue;
    const auto fail = [&](const char* cause) {
      return Error("{}:{}: {}: '{}'", sample.label_file.string(), line.number, cause,
                   excerpt(line.text));
    };
    auto n = to_numbers(line.text);
    if (config.keypoint_numbers > 0 && std::ssize(n) == 5 + config.keypoint_numbers) n.resize(5);
    if (n.size() < 5) throw fail("expected the numbers class, x, y, width, height");
    if (n[0] < 0 || n[0] >= kMaxClasses || n[0] != std::floor(n[0])) {
      throw fail("the class must be a whole number from 0");
    }
    if (std::ranges::all_of(std::span(n).subspan(1, 4), [](double value) { return value > 1; })) {
      throw fail("the box is in pixels, but must be in fractions of the image's size");
    }
    const int id = static_cast<int>(n[0]);
    const auto [name, unnamed] = config.names.emplace(id, std::to_string(id));
    if (unnamed) {
      draft.report("unnamed class",
                   "{}:{}: no data.yaml or classes.txt names class {}; kept as '{}'",
                   sample.label_file.string(), line.number, id, id);
    }
    sample.annotations.push_back(
        {name->second, box_of(std::span(n).subspan(1)), false, false, line.number});
  }
}

bool is_below(const Path& file, const Path& folder) {
  return file.native().starts_with((folder / "").native());
}

// Brings in the folders that the config names, wherever they are, and their labels.
void add_folders(const Config& config, FileTree& tree) {
  for (const auto& [folder, split] : config.folders) {
    tree.add(folder);
    std::string labels = (folder / "").native();
    if (const size_t at = labels.rfind("/images/"); at != std::string::npos) {
      labels.replace(at, 8, "/labels/").pop_back();
      if (fs::is_directory(labels)) tree.add(labels);
    }
  }
}

void apply_folders(const Config& config, Draft& draft) {
  if (config.folders.empty()) return;
  std::erase_if(draft.samples, [&](RawSample& sample) {
    size_t innermost = 0;
    for (const auto& [folder, split] : config.folders) {
      if (!is_below(sample.image, folder) || folder.native().size() < innermost) continue;
      innermost = folder.native().size();
      sample.split = split;
    }
    if (sample.split || sample.image.empty() || !config.lists.empty()) return false;
    draft.report("image in no list", "{}: outside the folders that the YAML file names; left out",
                 sample.image.string());
    return true;
  });
}

void read_yolo(std::span<const Path> files, Draft& draft) {
  Config config = read_config(files, draft);
  add_folders(config, draft.tree);
  const std::set<Path> recognised(files.begin(), files.end());
  std::vector<Path> label_files;
  for (const Path& file : draft.tree.other_files()) {
    if (extension_of(file) != ".txt" || is_names_file(file)) continue;
    if (recognised.contains(file) || file_name_of(file.parent_path()) == "labels" ||
        !draft.tree.image_for(file).empty()) {
      label_files.push_back(file);
    }
  }
  draft.read_each(label_files,
                  [&](const Path& file) { read_rows(draft.add_for_sidecar(file), config, draft); });
  draft.add_unlabelled();
  apply_folders(config, draft);
  draft.apply_lists(config.lists);
  for (const auto& [id, name] : config.names) draft.declared_labels.push_back(name);
}

bool is_yolo(const Path& file, std::string_view start) {
  if (is_yaml(file))
    return (has(start, "names:") || has(start, "names\":") || has(start, "names :")) &&
           !has(start, "epochs:");
  if (extension_of(file) == ".data") return has(start, "classes");
  if (file.filename() == "gt.txt" || file.filename() == "det.txt") return false;  // MOTChallenge
  return extension_of(file) == ".txt" &&
         (file_name_of(file) == "classes.txt" || first_row(start).size() >= 5);
}

}  // namespace

const LabelFormat kYolo{"YOLO", is_yolo, read_yolo, ".txt"};

}  // namespace ocelli::data
