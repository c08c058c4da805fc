// Label Studio's JSON and JSON-MIN: a list of tasks, each with a picture's address and what people
// drew on it. Coordinates are in per cent of the picture. Predictions are not read.
#include <numbers>

#include "host/data/formats/json_fields.h"

namespace ocelli::data {
namespace {

// The picture is under a key of the user's choice.
std::string picture_in(const Json& data) {
  if (field(data, "image").is_string()) return path_in_url(text(data, "image"));
  for (const Json& value : data) {
    std::string path = value.is_string() ? path_in_url(value.get<std::string>()) : "";
    if (is_image(path) || is_unsupported_image(path)) return path;
  }
  throw Error("a task names no picture");
}

// The first class under a key such as "rectanglelabels", "polygonlabels" or "labels".
std::string label_in(const Json& value) {
  for (const auto& [key, names] : value.items()) {
    if (key.ends_with("labels") && names.is_array() && !names.empty() && names[0].is_string()) {
      return std::string(trimmed(names[0].get_ref<const std::string&>()));
    }
  }
  return {};
}

// In per cent. `sized` holds the picture's size, because shapes are turned in pixels.
std::optional<Box> box_of(const Json& value, const Json& sized) {
  const auto at = [&](const char* key) { return number_at(value, key); };
  if (value.contains("points")) return box_around(numbers(value, "points"));
  const bool ellipse = value.contains("radiusX");
  if (!ellipse && !value.contains("height")) return std::nullopt;
  const double degrees = field(value, "rotation").is_null() ? 0 : at("rotation");
  const double aspect =
      degrees == 0 ? 1 : number_at(sized, "original_width") / number_at(sized, "original_height");
  const double x = at("x") * aspect, y = at("y");
  Box box;
  if (ellipse) {
    box = box_around_ellipse(x, y, at("radiusX") * aspect, at("radiusY"), degrees);
  } else {
    // A rectangle turns clockwise about its top left corner.
    const double cos = std::cos(degrees / 180 * std::numbers::pi),
                 sin = std::sin(degrees / 180 * std::numbers::pi);
    const double width = at("width") * aspect, height = at("height");
    box = box_around(std::array{x, y, x + width * cos, y + width * sin, x - height * sin,
                                y + height * cos, x + width * cos - height * sin,
                                y + width * sin + height * cos});
  }
  return box_from_corners(box.x1 / aspect, box.y1, box.x2 / aspect, box.y2);
}

void add_region(const Json& value, const Json& sized, const std::string& label, RawSample& sample,
                Draft& draft) {
  const std::optional<Box> box = box_of(value, sized);
  if (!box) return draft.report_boxless(sample, label.empty() ? "choice" : label);
  if (label.empty()) {
    draft.report("unnamed class", "{}: a region in {} has no label; kept as 'object'",
                 sample.label_file.string(), sample.name);
  }
  sample.annotations.push_back(
      {label.empty() ? "object" : label,
       box_from_corners(box->x1 / 100, box->y1 / 100, box->x2 / 100, box->y2 / 100)});
}

// One region has several results of one id if its shape, label and notes are separate controls.
void add_results(const Json& results, RawSample& sample, Draft& draft) {
  std::vector<std::pair<const Json*, std::string>> regions;
  std::unordered_map<std::string, size_t> by_id;
  for (const Json& result : results) {
    if (!result.contains("value")) continue;  // a relation between regions
    const size_t at = field(result, "id").is_string()
                          ? by_id.emplace(text(result, "id"), regions.size()).first->second
                          : regions.size();
    if (at == regions.size()) regions.emplace_back(&result, "");
    if (regions[at].second.empty()) regions[at].second = label_in(result["value"]);
  }
  for (const auto& [result, label] : regions)
    add_region((*result)["value"], *result, label, sample, draft);
}

void read_task(const Path& file, const Json& task, Draft& draft) {
  std::vector<const Json*> done;
  for (const Json& annotation :
       list(task, task.contains("completions") ? "completions" : "annotations")) {
    if (!flag(annotation, "was_cancelled")) done.push_back(&annotation);
  }
  if (done.empty()) return;  // not labelled yet, or skipped
  RawSample& sample = draft.add_named(file, picture_in(task["data"]));
  sample.fractions = true;
  const Json& chosen =
      *std::ranges::max(done, {}, [](const Json* it) { return flag(*it, "ground_truth"); });
  if (done.size() > 1 && !flag(chosen, "ground_truth")) {
    draft.report("labelled twice",
                 "{}: {} has {} annotations and none is the ground truth; used the first",
                 file.string(), sample.name, done.size());
  }
  add_results(list(chosen, "result"), sample, draft);
}

// JSON-MIN has the task's data, and beside it a list of regions under each control's name.
void read_minimal_task(const Path& file, const Json& task, Draft& draft) {
  RawSample& sample = draft.add_named(file, picture_in(task));
  sample.fractions = true;
  for (const Json& regions : task) {
    for (const Json& region : regions) {
      if (region.contains("original_width"))
        add_region(region, region, label_in(region), sample, draft);
    }
  }
  if (sample.annotations.empty() && field(task, "annotation_id").is_null())
    draft.samples.pop_back();
}

void read_label_studio(const Path& file, Draft& draft) {
  const Json root = parse_json(file);
  const auto read = [&](const Json& task) {
    field(task, "data").is_object() ? read_task(file, task, draft)
                                    : read_minimal_task(file, task, draft);
  };
  if (!root.is_array()) return read(root);
  for (const Json& task : root) read(task);
}

bool is_label_studio(const Path& file, std::string_view start) {
  return extension_of(file) == ".json" &&
         (has(start, "\"from_name\"") || has(start, "\"rectanglelabels\"") ||
          has(start, "\"polygonlabels\"") || has(start, "\"was_cancelled\"") ||
          (trimmed(start).starts_with('[') &&
           (has(start, "\"annotation_id\"") ||
            (has(start, "\"data\"") && has(start, "\"annotations\"")))));
}

}  // namespace

const LabelFormat kLabelStudio{"Label Studio", is_label_studio, each_file<read_label_studio>};

}  // namespace ocelli::data
