// The fields of XML label files, with errors that name them.
#pragma once

#include <pugixml.hpp>

#include "host/base/file.h"
#include "host/data/formats/format.h"

namespace ocelli::data {

inline pugi::xml_document parse_xml(const Path& file) {
  const std::vector<uint8_t> bytes = read_file(file);
  pugi::xml_document document;
  if (const auto result = document.load_buffer(bytes.data(), bytes.size()); !result) {
    const auto end = bytes.begin() + std::min(result.offset, std::ssize(bytes));
    throw Error("{}:{}: not valid XML: {}", file.string(), 1 + std::count(bytes.begin(), end, '\n'),
                result.description());
  }
  return document;
}

inline double number(const char* text, const char* what) {
  if (const std::optional<double> value = to_number(text)) return *value;
  throw Error("a box's {} is '{}', which is not a number", what, excerpt(text));
}

inline int size_from(const char* text) { return side_from(to_number(text).value_or(0)); }

inline std::string class_name(const char* text) {
  if (trimmed(text).empty()) throw Error("an object has no class name");
  return std::string(trimmed(text));
}

}  // namespace ocelli::data
