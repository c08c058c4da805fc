// Starts other programs.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ocelli {

struct ProcessOptions {
  std::filesystem::path folder = ".";
  int output = -1;      // a descriptor for both of its streams, in place of ours
  int inherited = -1;   // one more that stays open in it
  int network = -1;     // one of the network namespace to run in
  int cpu_seconds = 0;  // after which it is killed; 0 for no limit
};

// A running program. It is killed when this object goes, or the thread that made it.
class ChildProcess {
 public:
  // `command[0]` is looked for on PATH. Throws std::system_error if it cannot be started.
  explicit ChildProcess(std::vector<std::string> command, const ProcessOptions& options = {});
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  void signal(int number) const;
  bool has_ended();
  // The exit status, or minus the number of the signal that ended it.
  int wait();

 private:
  void collect(int flags);

  int pid_ = 0, status_ = 0;
};

struct ProcessResult {
  enum class End { kSucceeded, kFailed, kOutOfTime, kNotFound };
  End end;
  std::string text;  // the start of what it printed, on either stream
};

// Runs a program to its end. The limit is of processor time, so a busy machine does not reach it
// sooner; a program that sleeps is stopped after twenty times as long.
ProcessResult run_process(const std::vector<std::string>& command,
                          const std::filesystem::path& folder, int cpu_seconds);

}  // namespace ocelli
