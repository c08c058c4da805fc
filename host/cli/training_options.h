// The options that `train` and `federate` share.
#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>

namespace ocelli::cli {

inline const CLI::Range kEpochsRange(1, 100000), kBatchRange(2, 4096), kRateRange(1e-8, 1.0),
    kSizeRange(32, 1024);

// --NAME and --no-NAME. Bound directly, they would set the optional even when neither is given.
inline void add_switch(CLI::App& app, const std::string& name, std::optional<bool>& value,
                       const std::string& help) {
  app.add_flag_function(
      "--" + name + ",!--no-" + name, [&value](int64_t count) { value = count > 0; }, help);
}

}  // namespace ocelli::cli
