// Text files as people and spreadsheets save them: any line ending, a byte-order mark, blank rows,
// and commas, semicolons, tabs or spaces between fields.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ocelli {

// The file's text without its byte-order mark. Throws if it is not UTF-8.
std::string read_text(const std::filesystem::path& file);

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

struct Line {
  std::string_view text;  // trimmed
  int number = 0;         // from 1
};

// Leaves out lines that hold only blanks and separators.
std::vector<Line> lines_of(std::string_view text);

// A finite number that is all of `text`, but for blanks. The decimal mark is a point or a comma.
std::optional<double> to_number(std::string_view text);

// Whether one of a row's numbers, such as 1,200, may have its thousands grouped: its mark also
// separates the fields, or another number has the other mark.
bool groups_thousands(std::span<const std::string> numbers, char separator);

// A row of numbers, or none if any field is something else or may group its thousands.
std::vector<double> to_numbers(std::string_view row);

// The fields of a CSV row, trimmed and with their quotes undone.
std::vector<std::string> csv_fields(std::string_view row, char separator);

// With control characters replaced, so that a terminal shows it and does not obey it.
std::string printable(std::string_view text);

// The start of `text`, safe to print in a message.
std::string excerpt(std::string_view text);

}  // namespace ocelli
