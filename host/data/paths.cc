#include "host/data/paths.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "host/base/text.h"
#include "host/media/file_kind.h"

namespace ocelli::data {

std::string extension_of(const Path& file) { return lower_case(file.extension().native()); }

std::string file_name_of(const Path& file) { return lower_case(file.filename().native()); }

Path path_from(std::string_view text) {
  std::string path(trimmed(text));
  std::ranges::replace(path, '\\', '/');
  return path;
}

std::string percent_decoded(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t byte = 0;
    const char* digits = text.data() + i + 1;
    const bool escape = text[i] == '%' && i + 2 < text.size() &&
                        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    result += escape ? static_cast<char>(byte) : text[i];
    if (escape) i += 2;
  }
  return result;
}

std::string path_in_url(std::string_view text) {
  constexpr std::string_view kLocalFile = "local-files/?d=";
  if (const size_t at = text.find(kLocalFile); at != text.npos)
    return percent_decoded(text.substr(at + kLocalFile.size()));
  const size_t scheme = text.find("://");
  if (scheme == text.npos)
    return text.starts_with("/data/upload/") ? percent_decoded(text) : std::string(text);
  text = text.substr(0, text.find('?'));
  return percent_decoded(text.substr(std::min(text.find('/', scheme + 3), text.size())));
}

std::string_view trailing_digits(std::string_view text) {
  return text.substr(text.find_last_not_of("0123456789") + 1);
}

bool is_image(const Path& file) { return file_kind(file) == FileKind::kPicture; }

bool is_unsupported_image(const Path& file) {
  return file_kind(file) == FileKind::kUnsupportedMedia;
}

bool is_heif(const Path& file) {
  return std::ranges::count(std::array{".heic", ".heif", ".hif", ".avif"}, extension_of(file)) > 0;
}

std::string image_key(Path path) {
  if (is_image(path) || is_unsupported_image(path)) path.replace_extension();
  return lower_case(path.native());
}

std::vector<std::string> words_of(const Path& file) {
  std::string stem = file.stem();
  std::ranges::replace_if(
      stem, [](char c) { return c == '-' || c == '.' || c == ' '; }, '_');
  return csv_fields(stem, '_');
}

std::optional<Split> split_in_name(const Path& file) {
  for (const std::string& word : words_of(file)) {
    if (const std::optional<Split> split = split_named(word)) return split;
  }
  return std::nullopt;
}

std::optional<Split> split_in_folders(const Path& file, const Path& root) {
  std::optional<Split> split;
  for (const Path& part : file.parent_path().lexically_relative(root)) {
    if (const std::optional<Split> named = split_named(part.native())) split = named;
  }
  return split;
}

}  // namespace ocelli::data
