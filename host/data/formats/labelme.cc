// LabelMe: a JSON file of shapes for each picture.
#include "host/data/formats/json_fields.h"

namespace ocelli::data {
namespace {

void read_labelme(const Path& file, Draft& draft) {
  const Json root = parse_json(file);
  RawSample& sample = draft.add_for_sidecar(
      file, root.contains("imagePath") ? path_from(text(root, "imagePath")) : Path{});
  set_size(sample, root, "imageWidth", "imageHeight");
  for (const Json& shape : list(root, "shapes")) {
    const Json& kind = field(shape, "shape_type");
    const std::vector<double> p = numbers(shape, "points");
    Box box = box_around(p);
    if (kind == "circle" && p.size() == 4) {
      const double radius = std::hypot(p[2] - p[0], p[3] - p[1]);
      box = box_from_corners(p[0] - radius, p[1] - radius, p[0] + radius, p[1] + radius);
    } else if (kind == "point" || kind == "points" || kind == "line" || kind == "linestrip") {
      draft.report_boxless(sample, class_name(shape, "label") + " " + text(shape, "shape_type"));
      continue;
    }
    sample.annotations.push_back({class_name(shape, "label"), box, flag(shape, "difficult")});
  }
}

bool is_labelme(const Path& file, std::string_view start) {
  return extension_of(file) == ".json" && (has(start, "\"shapes\"") || has(start, "\"imagedata\""));
}

}  // namespace

const LabelFormat kLabelMe{"LabelMe", is_labelme, each_file<read_labelme>, ".json"};

}  // namespace ocelli::data
