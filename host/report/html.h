// The pieces that reports are made of. A page needs no script, font or file beside it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ocelli {

using NamedValues = std::vector<std::pair<std::string, std::string>>;  // name, value
using Table = std::vector<std::vector<std::string>>;  // the first row is the heading

// Makes any text safe in an element or a quoted attribute.
std::string escaped(std::string_view text);

// A picture as the address that a page needs to hold it.
std::string jpeg_url(std::span<const uint8_t> bytes);

// These escape their text themselves. Only `body` is HTML.
std::string html_page(std::string_view title, const NamedValues& facts, std::string_view body);
std::string html_section(std::string_view title, std::string_view note, std::string_view body);
std::string html_headlines(const NamedValues& figures);
std::string html_table(const Table& table);

// The same table for a terminal, with the first column to the left and the others to the right.
std::string text_table(const Table& table);

}  // namespace ocelli
