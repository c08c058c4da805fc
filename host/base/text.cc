#include "host/base/text.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cwchar>
#include <locale>

#include "host/base/error.h"
#include "host/base/file.h"

namespace ocelli {
namespace {

constexpr size_t kMaxTextBytes = size_t{2} << 30;
constexpr std::string_view kBlanks = " \t\r\n";
constexpr auto kNowhere = std::string_view::npos;

// The offset of the first byte that is not UTF-8 text, or the size.
size_t end_of_utf8(std::span<const uint8_t> bytes) {
  using Decoder = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  const auto* first = reinterpret_cast<const char8_t*>(bytes.data());
  const auto* last = std::find(first, first + bytes.size(), 0);
  std::mbstate_t state{};
  return std::use_facet<Decoder>(std::locale::classic()).length(state, first, last, bytes.size());
}

}  // namespace

std::string read_text(const std::filesystem::path& file) {
  const std::vector<uint8_t> bytes = read_file(file, kMaxTextBytes);
  if (const size_t end = end_of_utf8(bytes); end < bytes.size()) {
    throw Error("{}:{}: the text encoding is not UTF-8; save the file as UTF-8", file.string(),
                1 + std::count(bytes.begin(), bytes.begin() + end, '\n'));
  }
  std::string text(bytes.begin(), bytes.end());
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

std::string_view trimmed(std::string_view text) {
  const size_t first = text.find_first_not_of(kBlanks);
  if (first == kNowhere) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::vector<Line> lines_of(std::string_view text) {
  std::vector<Line> lines;
  for (int number = 1; !text.empty(); ++number) {
    const size_t end =
        std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
    const std::string_view line = trimmed(text.substr(0, end));
    if (line.find_first_not_of(" \t,;\"") != kNowhere) lines.push_back({line, number});
    text.remove_prefix(end);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
  }
  return lines;
}

std::optional<double> to_number(std::string_view text) {
  std::string digits(trimmed(text));
  std::ranges::replace(digits, ',', '.');
  const char* last = digits.data() + digits.size();
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data() + digits.starts_with('+'), last, value);
  if (error != std::errc{} || end != last || !std::isfinite(value)) return std::nullopt;
  return value;
}

bool groups_thousands(std::span<const std::string> numbers, char separator) {
  const auto any_has = [&](char mark) {
    return std::ranges::any_of(numbers, [&](const auto& n) { return n.find(mark) != kNowhere; });
  };
  return std::ranges::any_of(numbers, [&](const std::string& number) {
    const size_t at = number.find_first_of(".,");
    if (at < 1 || at > 2 || number.size() != at + 4 || number[0] < '1') return false;
    return number[at] == '.' ? any_has(',') : separator == ',' || any_has('.');
  });
}

std::vector<double> to_numbers(std::string_view row) {
  row = trimmed(row.substr(0, row.find_last_not_of(" \t,;") + 1));
  // A comma is a decimal mark only where something else separates the first two fields.
  const std::string_view first = row.substr(0, row.find_first_of(" \t"));
  const bool commas =
      first.find(',') != kNowhere || trimmed(row.substr(first.size())).starts_with(',');
  const char separator = row.find(';') != kNowhere ? ';' : commas ? ',' : ' ';
  std::string spaced(row);
  std::ranges::replace(spaced, '\t', ' ');
  const std::vector<std::string> fields = csv_fields(spaced, separator);
  if (groups_thousands(fields, separator)) return {};
  std::vector<double> numbers;
  for (const std::string& field : fields) {
    if (field.empty() && separator == ' ') continue;
    const std::optional<double> number = to_number(field);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

std::vector<std::string> csv_fields(std::string_view row, char separator) {
  std::vector<std::string> fields(1);
  bool quoted = false;
  for (size_t i = 0; i < row.size(); ++i) {
    if (quoted && row.substr(i).starts_with("\"\"")) {
      fields.back() += row[i++];
    } else if (row[i] == '"' && (quoted || trimmed(fields.back()).empty())) {
      quoted = !quoted;
    } else if (row[i] == separator && !quoted) {
      fields.emplace_back();
    } else {
      fields.back() += row[i];
    }
  }
  for (std::string& field : fields) field = std::string(trimmed(field));
  return fields;
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(
      result, [](unsigned char c) { return c < ' ' || c == 127; }, ' ');
  return result;
}

std::string excerpt(std::string_view text) {
  constexpr size_t kLength = 60;
  return printable(text.substr(0, kLength)) + (text.size() > kLength ? "..." : "");
}

}  // namespace ocelli
