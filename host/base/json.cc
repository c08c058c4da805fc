#include "host/base/json.h"

#include <fmt/core.h>

#include <cmath>

namespace ocelli {

// The library cannot set a number's decimals, so the digits travel in its binary type, for which
// JSON has no other use.
Json fixed(double value, int decimals) {
  const std::string digits = fmt::format("{:.{}f}", std::isfinite(value) ? value : 0, decimals);
  return Json::binary({digits.begin(), digits.end()});
}

std::string json_text(const Json& json) {  // NOLINT(misc-no-recursion)
  if (json.is_binary()) return {json.get_binary().begin(), json.get_binary().end()};
  if (!json.is_structured()) return compact_json_text(json);
  std::string text = json.is_array() ? "[" : "{";
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (item != json.begin()) text += ", ";
    if (json.is_object()) text += compact_json_text(item.key()) + ": ";
    text += json_text(*item);
  }
  return text + (json.is_array() ? ']' : '}');
}

std::string compact_json_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace ocelli
