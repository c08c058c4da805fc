// The fields of JSON label files, with errors that name the key.
#pragma once

#include <nlohmann/json.hpp>

#include "host/data/formats/format.h"

namespace ocelli::data {

using Json = nlohmann::json;

// Null if it is not there.
inline const Json& field(const Json& object, const char* key) {
  static const Json null;
  const auto found = object.find(key);
  return found == object.end() ? null : *found;
}

// Numbers are often written as strings, and ids as either.
inline std::string text(const Json& object, const char* key) {
  const Json& value = field(object, key);
  if (value.is_string()) return std::string(trimmed(value.get_ref<const std::string&>()));
  if (value.is_number()) return fmt::format("{}", value.get<long double>());
  throw Error("\"{}\" is missing, or is neither text nor a number", key);
}

inline std::string class_name(const Json& object, const char* key) {
  std::string name = text(object, key);
  if (name.empty()) throw Error("a class's \"{}\" is empty", key);
  return name;
}

inline double number(const Json& value, const char* what) {
  if (value.is_number()) return value.get<double>();
  const auto parsed = value.is_string() ? to_number(value.get<std::string>()) : std::nullopt;
  if (value.is_null()) throw Error("\"{}\" is missing, or is not a number", what);
  if (!parsed) {
    throw Error(
        "\"{}\" holds {}, which is not a number", what,
        value.is_string() ? excerpt(value.dump()) : std::string("a JSON ") + value.type_name());
  }
  return *parsed;
}

inline double number_at(const Json& object, const char* key) {
  return number(field(object, key), key);
}

// Null, which is as an empty list, if it is not there.
inline const Json& list(const Json& object, const char* key) {
  const Json& value = field(object, key);
  if (!value.is_array() && !value.is_null()) throw Error("\"{}\" is not a list", key);
  return value;
}

// The numbers in a list, or in a list of lists.
inline std::vector<double> numbers(const Json& object, const char* key) {
  std::vector<double> result;
  for (const Json& item : field(object, key)) {
    for (const Json& value : item) result.push_back(number(value, key));
  }
  return result;
}

inline bool flag(const Json& object, const char* key) {
  const Json& value = field(object, key);
  return value == true || value == 1 || value == "1" || value == "true";
}

inline void set_size(RawSample& sample, const Json& object, const char* width, const char* height) {
  if (field(object, width).is_null() || field(object, height).is_null()) return;
  sample.width = side_from(number_at(object, width));
  sample.height = side_from(number_at(object, height));
}

inline Json parse_json(const Path& file) try {
  return Json::parse(read_text(file), nullptr, true, /*ignore_comments=*/true);
} catch (const Json::exception& error) {
  const std::string_view cause = error.what();
  throw Error("not valid JSON: {}", cause.substr(cause.find(']') + 2, 200));
}

}  // namespace ocelli::data
