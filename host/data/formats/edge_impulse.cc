// Edge Impulse: info.labels has a list of files, and bounding_boxes.labels a map from their names.
#include "host/data/formats/json_fields.h"

namespace ocelli::data {
namespace {

void add_boxes(const Json& boxes, RawSample& sample) {
  for (const Json& box : boxes) {
    const auto at = [&](const char* key) { return number_at(box, key); };
    sample.annotations.push_back(
        {class_name(box, "label"), box_from_size(at("x"), at("y"), at("width"), at("height"))});
  }
}

void read_edge_impulse(const Path& file, Draft& draft) {
  const Json root = parse_json(file);
  for (const Json& item : list(root, "files")) {
    RawSample& sample = draft.add_named(file, text(item, "path"));
    if (item.contains("category")) sample.split = split_named(text(item, "category"));
    add_boxes(list(item, "boundingBoxes"), sample);
  }
  for (const auto& item : field(root, "boundingBoxes").items()) {
    add_boxes(item.value(), draft.add_named(file, item.key()));
  }
}

bool is_edge_impulse(const Path& file, std::string_view) {
  return extension_of(file) == ".labels" && file_name_of(file) != "_darknet.labels";
}

}  // namespace

const LabelFormat kEdgeImpulse{"Edge Impulse", is_edge_impulse, each_file<read_edge_impulse>};

}  // namespace ocelli::data
