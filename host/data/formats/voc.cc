// Pascal VOC, as the challenge and LabelImg write it: an XML file for each picture.
#include "host/data/formats/xml_fields.h"

namespace ocelli::data {
namespace {

// VOC counts pixels from 1 and includes both ends. Label Studio and CVAT write the box's edges
// instead, and are known by the fixed words that they put in the heading.
bool gives_edges(pugi::xml_node root) {
  const auto says = [&](const char* path, std::string_view words) {
    return trimmed(root.first_element_by_path(path).child_value()) == words;
  };
  return says("owner/name", "Label Studio") || says("source/database", "MyDatabase") ||
         (says("source/annotation", "Unknown") && says("source/image", "Unknown"));
}

// CVAT keeps a box's rotation among its attributes.
double rotation_of(pugi::xml_node object) {
  for (const pugi::xml_node attribute : object.child("attributes").children()) {
    if (trimmed(attribute.child_value("name")) == "rotation")
      return to_number(attribute.child_value("value")).value_or(0);
  }
  return 0;
}

Path stated_path(pugi::xml_node root) {
  const Path path = path_from(root.child_value("path")),
             name = path_from(root.child_value("filename"));
  if (path.has_parent_path()) return path.parent_path() / (name.empty() ? path : name).filename();
  return path_from(root.child_value("folder")) / name;
}

void read_voc_file(const Path& file, Draft& draft) {
  const pugi::xml_document document = parse_xml(file);
  const pugi::xml_node root = document.document_element();
  RawSample& sample = draft.add_for_sidecar(file, stated_path(root));
  sample.width = size_from(root.child("size").child_value("width"));
  sample.height = size_from(root.child("size").child_value("height"));
  const bool edges = gives_edges(root);
  for (const pugi::xml_node object : root.children("object")) {
    const auto at = [&](const char* name) {
      return number(object.child("bndbox").child_value(name), name);
    };
    Box box = box_from_corners(at("xmin"), at("ymin"), at("xmax"), at("ymax"));
    if (!edges && !box.empty() && std::max(box.x2, box.y2) > kLargestFraction) {
      box = {box.x1 - 1, box.y1 - 1, box.x2, box.y2};
    }
    const std::string difficult = lower_case(trimmed(object.child_value("difficult")));
    sample.annotations.push_back({class_name(object.child_value("name")),
                                  box_around_turned(box, rotation_of(object)),
                                  to_number(difficult) == 1 || difficult == "true"});
  }
}

void read_voc(std::span<const Path> files, Draft& draft) {
  each_file<read_voc_file>(files, draft);
  auto lists = split_lists_among(draft.tree.other_files());
  std::erase_if(lists, [](const auto& list) {
    const Path folder = list.first.parent_path();
    return file_name_of(folder.parent_path()) == "imagesets" && file_name_of(folder) != "main";
  });
  draft.apply_lists(lists);
}

bool is_voc(const Path& file, std::string_view start) {
  return extension_of(file) == ".xml" && has(start, "<annotation");
}

}  // namespace

const LabelFormat kVoc{"Pascal VOC", is_voc, read_voc, ".xml"};

}  // namespace ocelli::data
