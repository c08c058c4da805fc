// Options that choose a value of an enumeration. `names` are in the enumeration's order.
#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string_view>

namespace ocelli::cli {

// For an option's transform(), which also mends the letter case.
template <size_t N>
CLI::IsMember one_of(const std::string_view (&names)[N]) {
  return CLI::IsMember(std::vector<std::string>(names, names + N), CLI::ignore_case);
}

template <typename Enum, size_t N>
Enum named(const std::string_view (&names)[N], std::string_view name) {
  return static_cast<Enum>(std::ranges::find(names, name) - names);
}

}  // namespace ocelli::cli
