// A CSV file with a heading, as a spreadsheet may have saved it, read one row at a time.
#pragma once

#include "host/data/formats/format.h"

namespace ocelli::data {

using Spellings = std::initializer_list<const char*>;

// Whether `file` is a CSV file, and a row in its `start` names all these columns.
bool is_csv_with(const Path& file, std::string_view start, Spellings columns);

class CsvTable {
 public:
  // The heading is the first row that names `key_column`.
  CsvTable(const Path& file, const char* key_column);
  CsvTable(const CsvTable&) = delete;
  CsvTable& operator=(const CsvTable&) = delete;

  std::optional<size_t> column(Spellings spellings) const;
  size_t required(Spellings spellings) const;

  // Moves to the next row, if there is one.
  bool next();

  int line() const { return lines_[row_].number; }
  const std::string& text(size_t column) const { return fields_[column]; }
  const std::string& name(size_t column) const;  // throws if it is empty
  std::vector<double> numbers(std::span<const size_t> columns) const;

  Error error(std::string_view cause) const;

 private:
  Path file_;
  std::string text_;
  std::vector<Line> lines_;  // of text_
  size_t heading_row_ = 0, row_ = 0;
  char separator_ = ',';
  std::vector<std::string> heading_, fields_;
};

}  // namespace ocelli::data
