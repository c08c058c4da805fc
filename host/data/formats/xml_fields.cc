#include "host/data/formats/xml_fields.h"

#include <iconv.h>

#include "host/base/file.h"

namespace ocelli::data {
namespace {

// Nothing if the encoding is unknown, or the bytes are not text in it.
std::optional<std::string> to_utf8(std::string bytes, const char* encoding) {
  constexpr size_t kMostBytesPerByte = 3;
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (converter == reinterpret_cast<iconv_t>(-1)) return std::nullopt;
  std::string text(kMostBytesPerByte * bytes.size(), 0);
  char *from = bytes.data(), *to = text.data();
  size_t left = bytes.size(), room = text.size();
  iconv(converter, &from, &left, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  return left == 0 ? std::optional(std::move(text)) : std::nullopt;
}

bool is_utf8(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 128; }) ||
         to_utf8(std::string(text), "UTF-8");
}

}  // namespace

pugi::xml_document parse_xml(const Path& file) {
  const std::vector<uint8_t> bytes = read_file(file);
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  pugi::xml_document document;
  pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_declaration);
  // pugixml takes an encoding that it does not know for UTF-8.
  const std::string declared = document.child("xml").attribute("encoding").value();
  if (result.encoding == pugi::encoding_utf8 && !declared.empty() && !is_utf8(text)) {
    if (const std::optional<std::string> converted = to_utf8(std::string(text), declared.c_str())) {
      result = document.load_buffer(converted->data(), converted->size(), pugi::parse_default,
                                    pugi::encoding_utf8);
    }
  }
  if (!result) {
    throw Error("{}:{}: not valid XML: {}", file.string(),
                1 + std::ranges::count(text.substr(0, result.offset), '\n'), result.description());
  }
  return document;
}

double number(const char* text, const char* what) {
  if (const std::optional<double> value = to_number(text)) return *value;
  throw Error("a box's {} is '{}', which is not a number", what, excerpt(text));
}

int size_from(const char* text) { return side_from(to_number(text).value_or(0)); }

std::string class_name(const char* text) {
  if (trimmed(text).empty()) throw Error("an object has no class name");
  if (!is_utf8(text))
    throw Error(
        "a class name is not in the encoding that the file declares, nor in UTF-8; save the file "
        "as UTF-8");
  return std::string(trimmed(text));
}

}  // namespace ocelli::data
