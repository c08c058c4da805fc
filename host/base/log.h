// Where a running node or hub says what happens.
#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <utility>

#include "host/base/text.h"

namespace ocelli {

// Takes one line without its end, from any thread.
using Log = std::function<void(const std::string& line)>;

// Lines hold what other machines sent, so a terminal must not obey them.
inline Log log_to(FILE* stream) {
  return [stream](const std::string& line) {
    std::fputs((printable(line) + '\n').c_str(), stream);
    std::fflush(stream);
  };
}

// For the state of something that is tried again and again: says a line only if it is news.
class StatusLine {
 public:
  explicit StatusLine(Log log) : log_(std::move(log)) {}

  void say(const std::string& line) {
    if (std::exchange(last_, line) != line) log_(line);
  }

 private:
  Log log_;
  std::string last_;
};

}  // namespace ocelli
