// COCO, LabelMe, Edge Impulse, and the two sets of cars seen from all round.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/data/layouts/layouts.h"

namespace ocelli::data {
namespace {

using Json = nlohmann::json;

// Null if it is not there.
const Json& field(const Json& object, const char* key) {
  static const Json null;
  const auto found = object.find(key);
  return found == object.end() ? null : *found;
}

// Numbers are often written as strings, and ids as either.
std::string text(const Json& object, const char* key) {
  const Json& value = field(object, key);
  if (value.is_string()) return std::string(trimmed(value.get_ref<const std::string&>()));
  if (value.is_number()) return fmt::format("{}", value.get<long double>());
  throw Error("\"{}\" is missing, or is neither text nor a number", key);
}

std::string class_name(const Json& object, const char* key) {
  std::string name = text(object, key);
  if (name.empty()) throw Error("a class's \"{}\" is empty", key);
  return name;
}

double number(const Json& value, const char* what) {
  if (value.is_number()) return value.get<double>();
  const auto parsed = value.is_string() ? to_number(value.get<std::string>()) : std::nullopt;
  if (value.is_null()) throw Error("\"{}\" is missing, or is not a number", what);
  if (!parsed) {
    throw Error(
        "\"{}\" holds {}, which is not a number", what,
        value.is_string() ? excerpt(value.dump()) : std::string("a JSON ") + value.type_name());
  }
  return *parsed;
}

// The numbers in a list, or in a list of lists.
std::vector<double> numbers(const Json& object, const char* key) {
  std::vector<double> result;
  for (const Json& item : field(object, key)) {
    for (const Json& value : item) result.push_back(number(value, key));
  }
  return result;
}

bool flag(const Json& object, const char* key) {
  const Json& value = field(object, key);
  return value == true || value == 1 || value == "1";
}

void set_size(Entry& entry, const Json& object, const char* width, const char* height) {
  if (field(object, width).is_null() || field(object, height).is_null()) return;
  entry.width = std::clamp(number(field(object, width), width), 0.0, 1e9);
  entry.height = std::clamp(number(field(object, height), height), 0.0, 1e9);
}

template <void (*kRead)(const Path&, const Json&, Draft&)>
void read_json(std::span<const Path> files, Draft& draft) {
  draft.read_each(files, [&](const Path& file) {
    try {
      kRead(file, Json::parse(read_text(file), nullptr, true, /*ignore_comments=*/true), draft);
    } catch (const Json::exception& error) {
      const std::string_view cause = error.what();
      throw Error("not valid JSON: {}", cause.substr(cause.find(']') + 2, 200));
    }
  });
}

std::map<std::string, std::string> coco_classes(const Json& root, Draft& draft) {
  std::set<std::string> parents;
  for (const Json& category : field(root, "categories")) {
    if (field(category, "supercategory").is_string())
      parents.insert(text(category, "supercategory"));
  }
  std::map<std::string, std::string> names;
  for (const Json& category : field(root, "categories")) {
    const std::string& name = names[text(category, "id")] = class_name(category, "name");
    // Roboflow adds one that stands for the whole project, and is no class unless a box uses it.
    const bool is_project = field(category, "supercategory") == "none" && parents.contains(name);
    if (!is_project) draft.declared_labels.push_back(name);
  }
  return names;
}

Box coco_box(const Json& annotation) {
  const std::vector<double> b = numbers(annotation, "bbox");
  if (b.size() == 4) return box_from_corners(b[0], b[1], b[0] + b[2], b[1] + b[3]);
  if (b.empty() && field(annotation, "segmentation").is_array()) {
    return box_around(numbers(annotation, "segmentation"));
  }
  throw Error("a \"bbox\" has {} numbers, not x, y, width and height", b.size());
}

void read_coco(const Path& file, const Json& root, Draft& draft) {
  if (!field(root, "images").is_array()) throw Error("there is no list of \"images\"");
  const std::map<std::string, std::string> names = coco_classes(root, draft);
  std::unordered_map<std::string, Entry*> entries;
  for (const Json& image : field(root, "images")) {
    Entry& entry = draft.add_named(file, text(image, "file_name"));
    set_size(entry, image, "width", "height");
    if (!entries.emplace(text(image, "id"), &entry).second) {
      throw Error("two images have the id {}", excerpt(text(image, "id")));
    }
  }
  for (const Json& annotation : field(root, "annotations")) {
    const std::string image = text(annotation, "image_id"), id = text(annotation, "category_id");
    const auto entry = entries.find(image);
    if (entry == entries.end()) {
      draft.report("missing image", "{}: a box is in image {}, which is not listed; left out",
                   file.string(), image);
      continue;
    }
    const auto name = names.find(id);
    if (name == names.end()) {
      draft.report("unnamed class", "{}: category {} is not listed; kept under its number",
                   file.string(), id);
    }
    entry->second->marks.push_back({name == names.end() ? id : name->second, coco_box(annotation),
                                    flag(annotation, "ignore"), flag(annotation, "iscrowd")});
  }
}

void read_labelme(const Path& file, const Json& root, Draft& draft) {
  Entry& entry = draft.add_beside(file, root.contains("imagePath") ? text(root, "imagePath") : "");
  set_size(entry, root, "imageWidth", "imageHeight");
  for (const Json& shape : field(root, "shapes")) {
    const Json& kind = field(shape, "shape_type");
    const std::vector<double> p = numbers(shape, "points");
    Box box = box_around(p);
    if (kind == "circle" && p.size() == 4) {
      const double radius = std::hypot(p[2] - p[0], p[3] - p[1]);
      box = box_from_corners(p[0] - radius, p[1] - radius, p[0] + radius, p[1] + radius);
    } else if (kind == "point" || kind == "points" || kind == "line" || kind == "linestrip") {
      draft.report("label without a box", "{}: a '{}' {}; left out", file.string(),
                   class_name(shape, "label"), text(shape, "shape_type"));
      continue;
    }
    entry.marks.push_back({class_name(shape, "label"), box, flag(shape, "difficult")});
  }
}

void add_edge_impulse_boxes(const Json& boxes, Entry& entry) {
  for (const Json& box : boxes) {
    const auto at = [&](const char* key) { return number(field(box, key), key); };
    entry.marks.push_back(
        {class_name(box, "label"),
         box_from_corners(at("x"), at("y"), at("x") + at("width"), at("y") + at("height"))});
  }
}

// info.labels has a list of files, and bounding_boxes.labels a map from their names.
void read_edge_impulse(const Path& file, const Json& root, Draft& draft) {
  for (const Json& item : field(root, "files")) {
    Entry& entry = draft.add_named(file, text(item, "path"));
    if (item.contains("category")) entry.split = split_named(text(item, "category"));
    add_edge_impulse_boxes(field(item, "boundingBoxes"), entry);
  }
  for (const auto& item : field(root, "boundingBoxes").items()) {
    add_edge_impulse_boxes(item.value(), draft.add_named(file, item.key()));
  }
}

void read_mvmc(const Path& file, const Json& root, Draft& draft) {
  for (const Json& view : field(root, "annotations")) {
    Entry& entry = draft.add_named(file, text(view, "filename"));
    entry.group = text(root, "id");
    entry.marks.push_back({"car", box_around(numbers(view, "bbox"))});
  }
}

// Rows of "CAR_VIEW.jpg x1 y1 x2 y2".
void read_carvana(const Path& file, Draft& draft) {
  const std::string rows = read_text(file);
  for (const Line& line : lines_of(rows)) {
    const std::string name(line.text.substr(0, line.text.find_first_of(" \t")));
    const auto n = to_numbers(line.text.substr(name.size()));
    if (n.size() != 4) throw Error("{}:{}: expected image x1 y1 x2 y2", file.string(), line.number);
    Entry& entry = draft.add_named(file, name);
    entry.group = name.substr(0, name.rfind('_'));
    entry.marks.push_back(
        {"car", box_from_corners(n[0], n[1], n[2], n[3]), false, false, line.number});
  }
}

bool is_labelme(const Path& file, std::string_view start) {
  return extension_of(file) == ".json" && (has(start, "\"shapes\"") || has(start, "\"imagedata\""));
}

bool is_mvmc(const Path& file, std::string_view start) {
  return extension_of(file) == ".json" && has(start, "\"car_model\"");
}

bool is_coco(const Path& file, std::string_view start) {
  // COCO's own download holds the labels of other tasks too.
  for (const char* task : {"captions_", "person_keypoints_", "stuff_", "panoptic_"}) {
    if (file_name_of(file).starts_with(task)) return false;
  }
  return extension_of(file) == ".json" && !is_mvmc(file, start) && !is_labelme(file, start) &&
         !trimmed(start).starts_with('[') &&
         (has(start, "\"file_name\"") || has(start, "\"image_id\"") ||
          has(start, "\"supercategory\"") ||
          (has(start, "\"categories\"") && has(start, "\"images\"")) || has(start, "\"licenses\""));
}

}  // namespace

const Layout kCoco{"COCO", is_coco, read_json<read_coco>};

const Layout kLabelMe{"LabelMe", is_labelme,
                      [](std::span<const Path> files, Draft& draft) {
                        read_json<read_labelme>(files, draft);
                        draft.add_unlabelled();
                      },
                      ".json"};

const Layout kEdgeImpulse{"Edge Impulse",
                          [](const Path& file, std::string_view) {
                            return extension_of(file) == ".labels" &&
                                   file_name_of(file) != "_darknet.labels";
                          },
                          read_json<read_edge_impulse>};

const Layout kCarViews{
    "Carvana or MVMC",
    [](const Path& file, std::string_view start) {
      return is_mvmc(file, start) || (file_name_of(file) == "boxes.txt" && has(start, ".jpg"));
    },
    [](std::span<const Path> files, Draft& draft) {
      for (const Path& file : files) {
        if (extension_of(file) == ".json") {
          read_json<read_mvmc>({&file, 1}, draft);
        } else {
          draft.read_each({&file, 1}, [&](const Path&) { read_carvana(file, draft); });
        }
      }
    }};

}  // namespace ocelli::data
