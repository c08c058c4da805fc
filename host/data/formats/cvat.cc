// CVAT's XML, for images and for video.
#include <numbers>

#include "host/data/formats/xml_fields.h"

namespace ocelli::data {
namespace {

// The upright box around a rectangle or ellipse that is turned about its centre.
Box turned(double x, double y, double half_width, double half_height, pugi::xml_node shape) {
  if (half_width <= 0 || half_height <= 0) return box_from_corners(x, y, x, y);
  const double angle =
      to_number(shape.attribute("rotation").value()).value_or(0) / 180 * std::numbers::pi;
  const auto reach = [&](double along, double across) {
    along *= std::abs(std::cos(angle));
    across *= std::abs(std::sin(angle));
    return shape.name() == std::string_view("ellipse") ? std::hypot(along, across) : along + across;
  };
  const double dx = reach(half_width, half_height), dy = reach(half_height, half_width);
  return box_from_corners(x - dx, y - dy, x + dx, y + dy);
}

void add_cvat_shape(pugi::xml_node shape, const char* label, RawSample& sample, Draft& draft) {
  const auto at = [&](const char* name) { return number(shape.attribute(name).value(), name); };
  const std::string_view kind = shape.name();
  Box box;
  if (kind == "box") {
    box = turned(at("xtl") / 2 + at("xbr") / 2, at("ytl") / 2 + at("ybr") / 2,
                 at("xbr") / 2 - at("xtl") / 2, at("ybr") / 2 - at("ytl") / 2, shape);
  } else if (kind == "ellipse") {
    box = turned(at("cx"), at("cy"), at("rx"), at("ry"), shape);
  } else if (kind == "mask") {
    box = box_from_size(at("left"), at("top"), at("width"), at("height"));
  } else if (kind == "polygon") {
    std::string points = shape.attribute("points").value();
    std::ranges::replace(points, ';', ',');
    const auto coordinates = to_numbers(points);
    if (coordinates.empty()) throw Error("a polygon's points are '{}'", excerpt(points));
    box = box_around(coordinates);
  } else {
    draft.report("label without a box", "{}: a '{}' <{}> in {}; left out",
                 sample.label_file.string(), label, kind, sample.name);
    return;
  }
  sample.annotations.push_back({class_name(label), box});
}

void read_cvat_tracks(const Path& file, pugi::xml_node root, Draft& draft) {
  std::map<int, RawSample*> frames;
  for (const pugi::xml_node track : root.children("track")) {
    for (const pugi::xml_node shape : track.children()) {
      if (shape.attribute("outside").as_bool()) continue;
      const int frame = shape.attribute("frame").as_int();
      RawSample*& sample = frames[frame];
      if (!sample) sample = &draft.add_named(file, fmt::format("frame_{:06}", frame));
      sample->group = file.lexically_relative(draft.tree.root());
      add_cvat_shape(shape, track.attribute("label").value(), *sample, draft);
    }
  }
}

void read_cvat_file(const Path& file, Draft& draft) {
  const pugi::xml_document document = parse_xml(file);
  const pugi::xml_node root = document.document_element();
  for (const pugi::xpath_node& name : root.select_nodes("meta/*/labels/label/name")) {
    draft.declared_labels.push_back(class_name(name.node().child_value()));
  }
  for (const pugi::xml_node image : root.children("image")) {
    RawSample& sample = draft.add_named(file, image.attribute("name").value());
    sample.width = size_from(image.attribute("width").value());
    sample.height = size_from(image.attribute("height").value());
    if (const auto split = split_named(image.attribute("subset").value())) sample.split = split;
    for (const pugi::xml_node shape : image.children()) {
      add_cvat_shape(shape, shape.attribute("label").value(), sample, draft);
    }
  }
  read_cvat_tracks(file, root, draft);
  if (root.child("track")) draft.add_unlabelled();
}

bool is_cvat(const Path& file, std::string_view start) {
  return extension_of(file) == ".xml" && has(start, "<annotations");
}

}  // namespace

const LabelFormat kCvat{"CVAT", is_cvat, each_file<read_cvat_file>};

}  // namespace ocelli::data
