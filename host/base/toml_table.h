// A table of a TOML file, read with errors that name the line, and with no key left unread.
#pragma once

#include <toml++/toml.h>

#include <array>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "host/base/error.h"

namespace ocelli {

class TomlTable {
 public:
  // Both must outlive it.
  TomlTable(const toml::table& table, const std::filesystem::path& file)
      : table_(table), file_(file) {}

  bool has(const char* key) const { return table_.contains(key); }

  // Each leaves `value` as it is if the key is absent.
  template <typename Number>
  void number(const char* key, Number& value, double least, double most) {
    if (const toml::node* const node = find(key))
      value = number_in<Number>(*node, key, least, most);
  }
  void flag(const char* key, bool& value);
  void text(const char* key, std::string& value);
  // `names` are in the order of the enumeration.
  template <typename Enum>
  void choice(const char* key, Enum& value, const std::vector<std::string>& names) {
    if (const toml::node* const node = find(key))
      value = static_cast<Enum>(index_in(*node, key, names));
  }

  // Each is empty if the key is absent.
  std::vector<std::string> texts(const char* key);
  std::vector<uint32_t> ids(const char* key);
  std::vector<std::array<float, 2>> points(const char* key);  // [[x, y], ...]
  TomlTable table(const char* key);
  std::vector<TomlTable> tables(const char* key);

  // Throws if the table has a key that nothing has asked for.
  void finish() const;
  [[noreturn]] void fail(std::string_view cause) const { fail(table_, cause); }

 private:
  [[noreturn]] void fail(const toml::node& node, std::string_view cause) const;
  const toml::node* find(const char* key);
  const toml::array& list(const char* key);
  size_t index_in(const toml::node& node, const char* key,
                  const std::vector<std::string>& names) const;

  template <typename Number>
  Number number_in(const toml::node& node, const char* key, double least, double most) const {
    constexpr bool kWhole = std::is_integral_v<Number>;
    const double value = node.value_or(least - 1);
    const bool in_range = value >= least && value <= most;  // which a NaN is not
    if (!(kWhole ? node.is_integer() : node.is_number()) || !in_range) {
      fail(node, fmt::format("{} must be a {}number from {} to {}", key, kWhole ? "whole " : "",
                             least, most));
    }
    return static_cast<Number>(value);
  }

  const toml::table& table_;
  const std::filesystem::path& file_;
  std::set<std::string, std::less<>> known_;
};

toml::table parse_toml(const std::filesystem::path& file);

}  // namespace ocelli
