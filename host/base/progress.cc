#include "host/base/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace ocelli {

Progress::Progress(std::string title, int64_t total, int64_t done)
    : title_(std::move(title)),
      total_(total),
      first_(done),
      done_(done),
      terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() { clear(); }

void Progress::advance(int64_t count, std::string_view note) {
  using namespace std::chrono_literals;
  done_ += count;
  const auto now = Clock::now();
  if (now - drawn_ < (terminal_ ? 250ms : 30s) || done_ == first_) return;
  drawn_ = now;

  std::string line = fmt::format("{} {}", title_, done_);
  if (total_ >= done_) {
    constexpr int kWidth = 20;
    const double spent = std::chrono::duration<double>(now - started_).count();
    const auto left = static_cast<int64_t>(spent * (total_ - done_) / (done_ - first_));
    line += fmt::format("/{} [{:<{}}] {}:{:02}:{:02} left", total_,
                        std::string(kWidth * done_ / total_, '='), kWidth, left / 3600,
                        left / 60 % 60, left % 60);
  }
  clear();
  fmt::print(stderr, "{} {}{}", line, note, terminal_ ? "" : "\n");
  visible_ = terminal_;
}

void Progress::clear() {
  if (visible_) std::fputs("\r\033[K", stderr);
  visible_ = false;
}

}  // namespace ocelli
