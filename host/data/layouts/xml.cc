// Pascal VOC, as the challenge and LabelImg write it, and CVAT's XML for images and for video.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <pugixml.hpp>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/base/text.h"
#include "host/data/layouts/layouts.h"

namespace ocelli::data {
namespace {

pugi::xml_document parse(const Path& file) {
  const std::vector<uint8_t> bytes = read_file(file);
  pugi::xml_document document;
  if (const auto result = document.load_buffer(bytes.data(), bytes.size()); !result) {
    const auto end = bytes.begin() + std::min(result.offset, std::ssize(bytes));
    throw Error("{}:{}: not valid XML: {}", file.string(), 1 + std::count(bytes.begin(), end, '\n'),
                result.description());
  }
  return document;
}

double number(const char* text, const char* what) {
  if (const std::optional<double> value = to_number(text)) return *value;
  throw Error("a box's {} is '{}', which is not a number", what, excerpt(text));
}

int size_from(const char* text) { return std::clamp(to_number(text).value_or(0), 0.0, 1e9); }

std::string class_name(const char* text) {
  if (trimmed(text).empty()) throw Error("an object has no class name");
  return std::string(trimmed(text));
}

void read_voc_file(const Path& file, Draft& draft) {
  const pugi::xml_document document = parse(file);
  const pugi::xml_node root = document.document_element();
  Entry& entry = draft.add_beside(file, root.child_value("filename"));
  entry.width = size_from(root.child("size").child_value("width"));
  entry.height = size_from(root.child("size").child_value("height"));
  for (const pugi::xml_node object : root.children("object")) {
    const auto edge = [&](const char* name) {
      return number(object.child("bndbox").child_value(name), name);
    };
    Box box = box_from_corners(edge("xmin"), edge("ymin"), edge("xmax"), edge("ymax"));
    // VOC counts pixels from 1, and includes both ends.
    if (!box.empty()) box = {box.x1 - 1, box.y1 - 1, box.x2, box.y2};
    const std::string difficult = lower_case(trimmed(object.child_value("difficult")));
    entry.marks.push_back(
        {class_name(object.child_value("name")), box, difficult == "1" || difficult == "true"});
  }
}

void read_voc(std::span<const Path> files, Draft& draft) {
  draft.read_each(files, [&](const Path& file) { read_voc_file(file, draft); });
  draft.add_unlabelled();
  auto lists = split_lists_among(draft.tree.other_files());
  std::erase_if(lists, [](const auto& list) {
    const Path folder = list.first.parent_path();
    return file_name_of(folder.parent_path()) == "imagesets" && file_name_of(folder) != "main";
  });
  draft.apply_lists(lists);
}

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

void add_cvat_shape(pugi::xml_node shape, const char* label, Entry& entry, Draft& draft) {
  const auto at = [&](const char* name) { return number(shape.attribute(name).value(), name); };
  const std::string_view kind = shape.name();
  Box box;
  if (kind == "box") {
    box = turned(at("xtl") / 2 + at("xbr") / 2, at("ytl") / 2 + at("ybr") / 2,
                 at("xbr") / 2 - at("xtl") / 2, at("ybr") / 2 - at("ytl") / 2, shape);
  } else if (kind == "ellipse") {
    box = turned(at("cx"), at("cy"), at("rx"), at("ry"), shape);
  } else if (kind == "mask") {
    box =
        box_from_corners(at("left"), at("top"), at("left") + at("width"), at("top") + at("height"));
  } else if (kind == "polygon") {
    std::string points = shape.attribute("points").value();
    std::ranges::replace(points, ';', ',');
    const auto coordinates = to_numbers(points);
    if (coordinates.empty()) throw Error("a polygon's points are '{}'", excerpt(points));
    box = box_around(coordinates);
  } else {
    draft.report("label without a box", "{}: a '{}' <{}> in {}; left out",
                 entry.label_file.string(), label, kind, entry.name);
    return;
  }
  entry.marks.push_back({class_name(label), box});
}

void read_cvat_tracks(const Path& file, pugi::xml_node root, Draft& draft) {
  std::map<int, Entry*> frames;
  for (const pugi::xml_node track : root.children("track")) {
    for (const pugi::xml_node shape : track.children()) {
      if (shape.attribute("outside").as_bool()) continue;
      const int frame = shape.attribute("frame").as_int();
      Entry*& entry = frames[frame];
      if (!entry) entry = &draft.add_named(file, fmt::format("frame_{:06}", frame));
      entry->group = file.lexically_relative(draft.tree.root());
      add_cvat_shape(shape, track.attribute("label").value(), *entry, draft);
    }
  }
}

void read_cvat_file(const Path& file, Draft& draft) {
  const pugi::xml_document document = parse(file);
  const pugi::xml_node root = document.document_element();
  for (const pugi::xpath_node& name : root.select_nodes("meta/*/labels/label/name")) {
    draft.declared_labels.push_back(class_name(name.node().child_value()));
  }
  for (const pugi::xml_node image : root.children("image")) {
    Entry& entry = draft.add_named(file, image.attribute("name").value());
    entry.width = size_from(image.attribute("width").value());
    entry.height = size_from(image.attribute("height").value());
    if (const auto split = split_named(image.attribute("subset").value())) entry.split = split;
    for (const pugi::xml_node shape : image.children()) {
      add_cvat_shape(shape, shape.attribute("label").value(), entry, draft);
    }
  }
  read_cvat_tracks(file, root, draft);
  if (root.child("track")) draft.add_unlabelled();
}

}  // namespace

const Layout kVoc{"Pascal VOC",
                  [](const Path& file, std::string_view start) {
                    return extension_of(file) == ".xml" && !has(start, "<annotations") &&
                           has(start, "<annotation");
                  },
                  read_voc, ".xml"};

const Layout kCvat{"CVAT",
                   [](const Path& file, std::string_view start) {
                     return extension_of(file) == ".xml" && has(start, "<annotations");
                   },
                   [](std::span<const Path> files, Draft& draft) {
                     draft.read_each(files, [&](const Path& file) { read_cvat_file(file, draft); });
                   }};

}  // namespace ocelli::data
