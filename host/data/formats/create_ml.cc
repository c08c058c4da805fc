// Apple's Create ML, also as Roboflow and LabelImg write it: a JSON list of pictures. A box is its
// centre and size in pixels.
#include "host/data/formats/json_fields.h"

namespace ocelli::data {
namespace {

void read_create_ml(const Path& file, Draft& draft) {
  const Json root = parse_json(file);
  if (!root.is_array()) throw Error("expected a list of pictures");
  for (const Json& item : root) {
    // Apple's documents spell the keys in both ways.
    const std::string name = text(item, item.contains("imagefilename") ? "imagefilename" : "image");
    const bool sidecar = root.size() == 1 && path_from(name).stem() == file.stem();
    RawSample& sample =
        sidecar ? draft.add_for_sidecar(file, path_from(name)) : draft.add_named(file, name);
    for (const Json& object :
         list(item, item.contains("annotation") ? "annotation" : "annotations")) {
      const auto at = [&](const char* key) { return number_at(field(object, "coordinates"), key); };
      sample.annotations.push_back({class_name(object, "label"),
                                    box_from_centre(at("x"), at("y"), at("width"), at("height"))});
    }
  }
}

bool is_create_ml(const Path& file, std::string_view start) {
  const bool names_picture = has(start, "\"image\"") || has(start, "\"imagefilename\"");
  const bool has_box = has(start, "\"coordinates\"") && has(start, "\"label\"");
  return extension_of(file) == ".json" && has(start, "\"annotation") &&
         (trimmed(start).starts_with('[') ? names_picture || has_box : names_picture && has_box);
}

}  // namespace

const LabelFormat kCreateMl{"Create ML", is_create_ml, each_file<read_create_ml>};

}  // namespace ocelli::data
