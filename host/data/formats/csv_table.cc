#include "host/data/formats/csv_table.h"

namespace ocelli::data {
namespace {

// The separator under which `row` names all the columns.
std::optional<char> separator_of(std::string_view row, Spellings columns) {
  for (const char separator : {',', ';', '\t', '|'}) {
    const std::vector<std::string> names = csv_fields(row, separator);
    const auto is_named = [&](const char* column) { return find_label(names, column).has_value(); };
    if (std::ranges::all_of(columns, is_named)) return separator;
  }
  return std::nullopt;
}

}  // namespace

bool is_csv_with(const Path& file, std::string_view start, Spellings columns) {
  return (extension_of(file) == ".csv" || extension_of(file) == ".tsv") &&
         std::ranges::any_of(lines_of(start), [&](const Line& line) {
           return separator_of(line.text, columns).has_value();
         });
}

CsvTable::CsvTable(const Path& file, const char* key_column)
    : file_(file), text_(read_text(file)), lines_(lines_of(text_)) {
  for (; row_ < lines_.size(); heading_row_ = ++row_) {
    if (const std::optional<char> separator = separator_of(lines_[row_].text, {key_column})) {
      separator_ = *separator;
      heading_ = csv_fields(lines_[row_].text, separator_);
      return;
    }
  }
  throw Error("{}: no row names the column {}", file.string(), key_column);
}

std::optional<size_t> CsvTable::column(Spellings spellings) const {
  for (const char* spelling : spellings) {
    if (const auto found = find_label(heading_, spelling)) return *found;
  }
  return std::nullopt;
}

size_t CsvTable::required(Spellings spellings) const {
  if (const auto found = column(spellings)) return *found;
  throw error(fmt::format("there is no column '{}'", *spellings.begin()));
}

bool CsvTable::next() {
  // The heading comes again where files were joined end to end.
  do ++row_;
  while (row_ < lines_.size() && lines_[row_].text == lines_[heading_row_].text);
  if (row_ >= lines_.size()) return false;
  fields_ = csv_fields(lines_[row_].text, separator_);
  // A tab at the start of a row was trimmed with the blanks, but stands for an empty field.
  if (separator_ == '\t') {
    const auto tabs_before = [&](const Line& line) {
      const std::string_view before(text_.data(), line.text.data());
      return before.size() - (before.find_last_not_of('\t') + 1);
    };
    const size_t own = tabs_before(lines_[row_]), heading = tabs_before(lines_[heading_row_]);
    if (own > heading) fields_.insert(fields_.begin(), own - heading, "");
  }
  const auto is_filled = [](const std::string& field) { return !field.empty(); };
  if (fields_.size() > heading_.size() &&
      std::any_of(fields_.begin() + std::ssize(heading_), fields_.end(), is_filled)) {
    throw error("the row has more fields than the heading; quote any that hold the separator");
  }
  fields_.resize(heading_.size());
  return true;
}

const std::string& CsvTable::name(size_t column) const {
  if (text(column).empty()) throw error(fmt::format("{} is empty", heading_[column]));
  return text(column);
}

std::vector<double> CsvTable::numbers(std::span<const size_t> columns) const {
  std::vector<std::string> texts;
  for (const size_t column : columns) texts.push_back(text(column));
  if (groups_thousands(texts, separator_))
    throw error("save the numbers with no thousands separator");
  std::vector<double> values;
  for (const size_t column : columns) {
    const std::optional<double> value = to_number(text(column));
    if (!value) {
      throw error(fmt::format("{} is '{}', which is not a number", heading_[column],
                              excerpt(text(column))));
    }
    values.push_back(*value);
  }
  return values;
}

Error CsvTable::error(std::string_view cause) const {
  return Error("{}:{}: {}: '{}'", file_.string(), line(), cause, excerpt(lines_[row_].text));
}

}  // namespace ocelli::data
