// Runs another program to its end, within a limit of time.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ocelli {

struct ProcessResult {
  enum class End { kSucceeded, kFailed, kOutOfTime, kNotFound };
  End end;
  std::string text;  // the start of what it printed, on either stream
};

// `command[0]` is looked for on PATH. The limit is of processor time, so a busy machine does not
// reach it sooner; a program that sleeps is stopped after twenty times as long.
ProcessResult run_process(const std::vector<std::string>& command,
                          const std::filesystem::path& folder, int cpu_seconds);

}  // namespace ocelli
