#include "host/report/html.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/output.h"
#include "host/base/text.h"

namespace ocelli {
namespace {

constexpr std::string_view kStyle = R"css(
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1c2330; --soft: #66707f;
  --line: #e2e5ea; --hit: #19c862; --miss: #ffc21a; --false: #ff4057; --ignored: #9aa4b2 }
@media (prefers-color-scheme: dark) {
  :root { --page: #12151b; --card: #1b2029; --ink: #e6e9ee; --soft: #98a2b1; --line: #2c333f } }
body { margin: 0 auto; max-width: 1160px; padding: 36px 20px; background: var(--page);
  color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0 0 6px; font-size: 28px } h2 { margin: 40px 0 2px; font-size: 19px }
p { margin: 0 0 12px; color: var(--soft) }
dl { display: flex; flex-wrap: wrap; gap: 2px 26px; margin: 0 } dd { margin: 0 }
dt { color: var(--soft); font-size: 13px }
.headlines, .grid { display: grid; gap: 12px }
.headlines { grid-template-columns: repeat(auto-fit, minmax(140px, 1fr)); margin-top: 22px }
.headlines dd { font-size: 27px; font-weight: 600; font-variant-numeric: tabular-nums }
.grid { grid-template-columns: repeat(auto-fill, minmax(min(340px, 100%), 1fr)); align-items: start }
.headlines div, figure, .table { background: var(--card); border: 1px solid var(--line);
  border-radius: 10px; padding: 12px 14px; margin: 0 }
.table { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 4px 9px; text-align: right; white-space: nowrap }
td { border-top: 1px solid var(--line) } th { color: var(--soft); font-size: 13px; font-weight: 500 }
th:first-child, td:first-child { text-align: left }
figcaption { font-weight: 600; font-size: 14px }
small { display: block; color: var(--soft); font-size: 12.5px; font-weight: 400 }
small span { display: inline-block; margin-right: 12px }
i { display: inline-block; width: 10px; height: 10px; margin-right: 5px; border-radius: 3px }
svg { display: block; width: 100%; margin: 6px 0 } svg * { vector-effect: non-scaling-stroke }
.plot { overflow: visible } .plot text { fill: var(--soft); font-size: 11px } .plot line { stroke: var(--line) }
.plot polyline { fill: none; stroke-width: 2; stroke-linejoin: round }
.wide { grid-template-columns: repeat(auto-fill, minmax(min(480px, 100%), 1fr)) }
img { display: block; width: 100%; margin: 6px 0 } a { color: #3b7ddd }
.warning { margin: 14px 0; padding: 8px 14px; border-left: 4px solid var(--miss); color: var(--ink) }
.picture { max-height: 340px } .picture rect { fill: transparent; stroke-width: 2 }
.hit { stroke: var(--hit); background: var(--hit) } .miss { stroke: var(--miss); background: var(--miss) }
.false { stroke: var(--false); background: var(--false) }
.ignored { stroke: var(--ignored); background: var(--ignored); stroke-dasharray: 3 3 }
)css";

std::string list_of(const NamedValues& facts, const char* kind) {
  std::string html = fmt::format("<dl class='{}'>", kind);
  for (const auto& [name, value] : facts) {
    html += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", escaped(name), escaped(value));
  }
  return html + "</dl>\n";
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      result += c;
    } else {
      result += fmt::format("&#{};", int{c});
    }
  }
  return result;
}

std::string jpeg_url(std::span<const uint8_t> bytes) {
  constexpr const char* kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text = "data:image/jpeg;base64,";
  for (size_t i = 0; i < bytes.size(); i += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - i);
    uint32_t bits = 0;
    for (size_t j = 0; j < count; ++j) bits |= bytes[i + j] << (16 - 8 * j);
    for (size_t j = 0; j < 4; ++j) text += j <= count ? kDigits[bits >> (18 - 6 * j) & 63] : '=';
  }
  return text;
}

std::string html_page(std::string_view title, const NamedValues& facts, std::string_view body) {
  return fmt::format(
      "<!doctype html>\n<html lang='en'><meta charset='utf-8'>{4}"
      "<meta name='viewport' content='width=device-width, initial-scale=1'>"
      "<title>{0}</title><style>{1}</style>\n<h1>{0}</h1>\n{2}{3}</html>\n",
      escaped(title), kStyle, list_of(facts, "facts"), body, kReportMark);
}

std::string html_section(std::string_view title, std::string_view note, std::string_view body) {
  return fmt::format("<h2>{}</h2><p>{}</p>\n{}\n", escaped(title), escaped(note), body);
}

std::string html_headlines(const NamedValues& figures) { return list_of(figures, "headlines"); }

std::string html_table(const Table& table) {
  std::string html = "<div class='table'><table>";
  for (const auto& row : table) {
    html += "<tr>";
    for (const std::string& cell : row) {
      html += fmt::format("<{0}>{1}</{0}>", &row == table.data() ? "th" : "td", escaped(cell));
    }
    html += "</tr>\n";
  }
  return html + "</table></div>";
}

std::string text_table(const Table& table) {
  std::vector<size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : table) {
    for (size_t i = 0; i < row.size(); ++i) {
      text += i == 0 ? fmt::format("{:<{}}", printable(row[i]), widths[i])
                     : fmt::format("  {:>{}}", printable(row[i]), widths[i]);
    }
    text += '\n';
  }
  return text;
}

}  // namespace ocelli
