// The exception for anything a user can put right. Its text names the file, the place in it, the
// cause and the way out; the command line prints it as it is.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "core/base/status.h"

namespace ocelli {

class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

inline void throw_if_failed(Status status) {
  if (!status.ok()) throw Error("{}", status.message());
}

}  // namespace ocelli
