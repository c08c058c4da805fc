// The VGG Image Annotator, versions 1 and 2: a saved project, or its export as JSON or CSV. VIA has
// no classes. Users give regions attributes of their own, one of which is taken for the class.
#include <fmt/format.h>

#include <numbers>

#include "host/data/formats/csv_table.h"
#include "host/data/formats/json_fields.h"

namespace ocelli::data {
namespace {

constexpr const char* kUnnamed = "object";

struct Region {
  RawSample* sample;
  Box box;
  std::map<std::string, std::string> attributes;
};

std::optional<Box> box_of(const Json& shape) {
  const auto at = [&](const char* key) { return number_at(shape, key); };
  const std::string kind = text(shape, "name");
  if (kind == "rect") return box_from_size(at("x"), at("y"), at("width"), at("height"));
  if (kind == "circle") return box_from_centre(at("cx"), at("cy"), 2 * at("r"), 2 * at("r"));
  if (kind == "ellipse") {
    const double radians = shape.contains("theta") ? at("theta") : 0;
    return box_around_ellipse(at("cx"), at("cy"), at("rx"), at("ry"),
                              radians * 180 / std::numbers::pi);
  }
  if (kind != "polygon") return std::nullopt;
  const std::vector<double> x = numbers(shape, "all_points_x"), y = numbers(shape, "all_points_y");
  if (x.empty() || y.empty()) return Box{};
  return box_from_corners(std::ranges::min(x), std::ranges::min(y), std::ranges::max(x),
                          std::ranges::max(y));
}

void add_region(const Json& shape, const Json& attributes, RawSample& sample,
                std::vector<Region>& regions, Draft& draft) {
  const std::optional<Box> box = box_of(shape);
  if (!box) return draft.report_boxless(sample, text(shape, "name"));
  Region& region = regions.emplace_back(Region{&sample, *box, {}});
  for (const auto& [key, value] : attributes.items()) {
    std::string chosen =
        value.is_string() || value.is_number() ? text(attributes, key.c_str()) : "";
    if (value.is_object()) {  // check boxes
      for (const auto& [option, ticked] : value.items()) {
        if (ticked == true) chosen += (chosen.empty() ? "" : "+") + option;
      }
    }
    if (!chosen.empty()) region.attributes[key] = chosen;
  }
}

void read_json(const Path& file, std::vector<Region>& regions, Draft& draft) {
  const Json root = parse_json(file);
  for (const Json& item : root.contains("_via_img_metadata") ? root["_via_img_metadata"] : root) {
    RawSample& sample = draft.add_named(file, path_in_url(text(item, "filename")));
    // Version 1 has an object of regions, and version 2 a list.
    for (const Json& region : field(item, "regions")) {
      add_region(field(region, "shape_attributes"), field(region, "region_attributes"), sample,
                 regions, draft);
    }
  }
}

void read_csv(const Path& file, std::vector<Region>& regions, Draft& draft) {
  CsvTable table(file, "region_shape_attributes");
  const size_t name = table.required({"filename", "#filename"});
  const size_t shape = table.required({"region_shape_attributes"}),
               attributes = table.required({"region_attributes"});
  const auto json_in = [&](size_t column) {
    Json value = Json::parse(table.name(column), nullptr, /*allow_exceptions=*/false);
    if (!value.is_object()) throw table.error("a region's attributes are not valid JSON");
    return value;
  };
  std::unordered_map<std::string, RawSample*> samples;
  while (table.next()) {
    RawSample*& sample = samples[table.name(name)];
    if (!sample) sample = &draft.add_named(file, path_in_url(table.name(name)));
    if (const Json json = json_in(shape); !json.empty())
      add_region(json, json_in(attributes), *sample, regions, draft);
  }
}

std::string class_attribute(const Path& file, std::span<const Region> regions, Draft& draft) {
  std::map<std::string, size_t> uses;
  for (const Region& region : regions) {
    for (const auto& [key, value] : region.attributes) ++uses[key];
  }
  if (uses.size() < 2) return uses.empty() ? "" : uses.begin()->first;
  std::vector<std::string> keys;
  keys.reserve(uses.size());
  for (const auto& [key, count] : uses) keys.push_back(key);
  for (const char* plain : {"class", "label", "category"}) {
    if (const auto found = find_label(keys, plain)) return keys[*found];
  }
  // VIA's own example has a free `name` and a `type` from a list.
  const std::optional<int32_t> type = find_label(keys, "type");
  std::string chosen =
      type ? keys[*type]
           : std::ranges::max(keys, {}, [&](const std::string& key) { return uses[key]; });
  draft.report(
      "guess",
      "{}: of the attributes {}, '{}' is taken for the class. To use another, name it 'class'",
      file.string(), fmt::join(keys, ", "), chosen);
  return chosen;
}

void read_via(const Path& file, Draft& draft) {
  std::vector<Region> regions;
  extension_of(file) == ".json" ? read_json(file, regions, draft) : read_csv(file, regions, draft);
  const std::string key = class_attribute(file, regions, draft);
  size_t unnamed = 0;
  for (Region& region : regions) {
    const auto [label, missing] = region.attributes.emplace(key, kUnnamed);
    unnamed += missing;
    region.sample->annotations.push_back({label->second, region.box});
  }
  if (unnamed == 0) return;
  draft.report("unnamed class", "{}: {} regions have no class; kept as '{}'", file.string(),
               unnamed, kUnnamed);
}

bool is_via(const Path& file, std::string_view start) {
  if (extension_of(file) != ".json") return is_csv_with(file, start, {"region_shape_attributes"});
  return has(start, "\"_via_") || has(start, "\"shape_attributes\"") ||
         has(start, "\"file_attributes\"");
}

}  // namespace

const LabelFormat kVia{"VIA", is_via, each_file<read_via>};

}  // namespace ocelli::data
