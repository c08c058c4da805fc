// Pascal VOC, as the challenge and LabelImg write it: an XML file for each picture.
#include "host/data/formats/xml_fields.h"

namespace ocelli::data {
namespace {

void read_voc_file(const Path& file, Draft& draft) {
  const pugi::xml_document document = parse_xml(file);
  const pugi::xml_node root = document.document_element();
  RawSample& sample = draft.add_for_sidecar(file, root.child_value("filename"));
  sample.width = size_from(root.child("size").child_value("width"));
  sample.height = size_from(root.child("size").child_value("height"));
  for (const pugi::xml_node object : root.children("object")) {
    const auto edge = [&](const char* name) {
      return number(object.child("bndbox").child_value(name), name);
    };
    Box box = box_from_corners(edge("xmin"), edge("ymin"), edge("xmax"), edge("ymax"));
    // VOC counts pixels from 1, and includes both ends.
    if (!box.empty()) box = {box.x1 - 1, box.y1 - 1, box.x2, box.y2};
    const std::string difficult = lower_case(trimmed(object.child_value("difficult")));
    sample.annotations.push_back(
        {class_name(object.child_value("name")), box, difficult == "1" || difficult == "true"});
  }
}

void read_voc(std::span<const Path> files, Draft& draft) {
  each_file<read_voc_file, true>(files, draft);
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
