// A progress bar with the time left, on standard error.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace ocelli {

// Silent for short work. Without a terminal it prints a plain line every half minute.
class Progress {
 public:
  // `total` is 0 if unknown. `done` counts work finished before now, as when resuming.
  Progress(std::string title, int64_t total, int64_t done = 0);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void advance(int64_t count = 1, std::string_view note = {});

  // Erases the bar, so that something else can be printed. It comes back by itself.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  std::string title_;
  int64_t total_, first_, done_;
  bool terminal_, visible_ = false;
  Clock::time_point started_ = Clock::now(), drawn_ = started_;
};

}  // namespace ocelli
