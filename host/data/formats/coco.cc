// COCO: one JSON file with lists of images, categories and annotations.
#include "host/data/formats/json_fields.h"

namespace ocelli::data {
namespace {

std::map<std::string, std::string> coco_classes(const Json& root, Draft& draft) {
  std::set<std::string> parents;
  for (const Json& category : field(root, "categories")) {
    if (field(category, "supercategory").is_string())
      parents.insert(text(category, "supercategory"));
  }
  std::map<std::string, std::string> names;
  for (const Json& category : field(root, "categories")) {
    const std::string name = class_name(category, "name"), id = text(category, "id");
    if (names.emplace(id, name).first->second != name)
      throw Error("two categories have the id {}", excerpt(id));
    // Roboflow adds one that stands for the whole project, and is no class unless a box uses it.
    const bool is_project = field(category, "supercategory") == "none" && parents.contains(name);
    if (!is_project) draft.declared_labels.push_back(name);
  }
  return names;
}

Box coco_box(const Json& annotation) {
  const std::vector<double> b = numbers(annotation, "bbox");
  if (b.size() == 4) {
    const Json& degrees = field(field(annotation, "attributes"), "rotation");  // from CVAT
    return box_around_turned(box_from_size(b[0], b[1], b[2], b[3]),
                             degrees.is_number() ? degrees.get<double>() : 0);
  }
  if (b.empty() && field(annotation, "segmentation").is_array()) {
    return box_around(numbers(annotation, "segmentation"));
  }
  throw Error("a \"bbox\" has {} numbers, not x, y, width and height", b.size());
}

// In COCO only a crowd has a mask in place of a polygon, so CVAT calls each of its masks a crowd.
// CVAT is known by the attribute that it gives every shape.
bool is_crowd(const Json& annotation) {
  const bool is_cvat_mask = field(annotation, "attributes").contains("occluded") &&
                            field(annotation, "segmentation").is_object();
  return flag(annotation, "iscrowd") && !is_cvat_mask;
}

void read_coco(const Path& file, Draft& draft) {
  const Json root = parse_json(file);
  if (!field(root, "images").is_array()) throw Error("there is no list of \"images\"");
  if (!root.contains("annotations")) {
    return draft.report("other labels",
                        "{}: it lists pictures and no \"annotations\", so it is not read",
                        file.string());
  }
  const std::map<std::string, std::string> names = coco_classes(root, draft);
  std::unordered_map<std::string, RawSample*> samples;
  for (const Json& image : field(root, "images")) {
    RawSample& sample = draft.add_named(file, path_in_url(text(image, "file_name")));
    set_size(sample, image, "width", "height");
    if (!samples.emplace(text(image, "id"), &sample).second) {
      throw Error("two images have the id {}", excerpt(text(image, "id")));
    }
  }
  const Json& annotations = list(root, "annotations");
  const bool all_crowds =
      !annotations.empty() && std::all_of(annotations.begin(), annotations.end(), is_crowd);
  if (all_crowds) {
    draft.report("guess",
                 "{}: every object has \"iscrowd\", as in an export of masks, so each is taken for "
                 "one object",
                 file.string());
  }
  for (const Json& annotation : annotations) {
    const std::string image = text(annotation, "image_id"), id = text(annotation, "category_id");
    const auto sample = samples.find(image);
    if (sample == samples.end()) {
      draft.report("missing image", "{}: a box is in image {}, which is not listed; left out",
                   file.string(), image);
      continue;
    }
    const auto name = names.find(id);
    if (name == names.end()) {
      draft.report("unnamed class", "{}: category {} is not listed; kept under its number",
                   file.string(), id);
    }
    sample->second->annotations.push_back({name == names.end() ? id : name->second,
                                           coco_box(annotation), flag(annotation, "ignore"),
                                           !all_crowds && is_crowd(annotation)});
  }
}

bool is_coco(const Path& file, std::string_view start) {
  // COCO's own download holds the labels of other tasks too.
  for (const char* task :
       {"captions_", "person_keypoints_", "stuff_", "panoptic_", "image_info_"}) {
    if (file_name_of(file).starts_with(task)) return false;
  }
  return extension_of(file) == ".json" && !trimmed(start).starts_with('[') &&
         (has(start, "\"file_name\"") || has(start, "\"image_id\"") ||
          has(start, "\"supercategory\"") || has(start, "\"segmentation\"") ||
          (has(start, "\"categories\"") && has(start, "\"images\"")) || has(start, "\"licenses\""));
}

}  // namespace

const LabelFormat kCoco{"COCO", is_coco, each_file<read_coco>};

}  // namespace ocelli::data
