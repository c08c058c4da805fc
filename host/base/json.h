// JSON for other programs to read: one line of valid UTF-8, whatever bytes its strings hold.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace ocelli {

using Json = nlohmann::ordered_json;

// A number that json_text() prints with this many decimals. One that is not finite becomes 0.
Json fixed(double value, int decimals);

// With a space after each comma and colon, and no line end.
std::string json_text(const Json& json);
// With no spaces. The value must hold no fixed() number.
std::string compact_json_text(const Json& json);

}  // namespace ocelli
