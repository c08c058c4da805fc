#include "host/fleet/transport/serial_port.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <termios.h>
#include <unistd.h>

#include <map>
#include <ranges>

#include "host/base/error.h"

namespace ocelli::fleet {
namespace {

constexpr wire::Time kRetry = 500;
constexpr size_t kMaxQueued = 1 << 15;  // a snapshot fits

speed_t speed_of(uint32_t baud) {
  static const std::map<uint32_t, speed_t> speeds = {
      {1200, B1200},       {2400, B2400},       {4800, B4800},      {9600, B9600},
      {19200, B19200},     {38400, B38400},     {57600, B57600},    {115200, B115200},
      {230400, B230400},   {460800, B460800},   {500000, B500000},  {921600, B921600},
      {1000000, B1000000}, {2000000, B2000000}, {3000000, B3000000}};
  if (speeds.contains(baud)) return speeds.at(baud);
  throw Error("there is no baud rate {}; there are {}", baud,
              fmt::join(std::views::keys(speeds), ", "));
}

// False leaves the cause in errno.
bool make_raw(int file, speed_t speed) {
  termios mode = {};
  if (tcgetattr(file, &mode) != 0) return false;
  cfmakeraw(&mode);
  mode.c_cflag = (mode.c_cflag | CLOCAL | CREAD) & ~(CSTOPB | CRTSCTS);
  mode.c_iflag &= ~IXOFF;
  cfsetspeed(&mode, speed);
  return tcsetattr(file, TCSANOW, &mode) == 0;
}

std::string cause_of(int error) {
  if (error == ENOTTY) return "it is not a serial port";
  if (error == EWOULDBLOCK) return "another program is using it";
  if (error == EACCES) return "permission denied; on Debian, join the group dialout";
  return std::strerror(error);
}

}  // namespace

SerialPort::SerialPort(SerialSettings settings, const Log& log)
    : settings_(std::move(settings)), speed_(speed_of(settings_.baud)), status_(log) {}

void SerialPort::reopen() {
  if (now_ms() < next_try_) return;
  next_try_ = now_ms() + kRetry;
  Descriptor file(open(name().c_str(), O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  // Two readers would each get part of every packet.
  if (!file || flock(file.get(), LOCK_EX | LOCK_NB) != 0 || !make_raw(file.get(), speed_)) {
    return status_.say(fmt::format("{}: waiting for it: {}", name(), cause_of(errno)));
  }
  file_ = std::move(file);
  queued_.clear();
  status_.say(fmt::format("{}: open at {} baud", name(), settings_.baud));
}

size_t SerialPort::read(Span<uint8_t> bytes) {
  if (!file_) reopen();
  if (!file_) return 0;
  flush();
  const ssize_t count = ::read(file_.get(), bytes.data(), bytes.size());
  if (count > 0) return count;
  if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
    file_ = Descriptor();
    next_try_ = now_ms() + kRetry;
    status_.say(fmt::format("{}: unplugged", name()));
  }
  return 0;
}

void SerialPort::write(wire::Bytes bytes) {
  if (!file_ || queued_.size() + bytes.size() > kMaxQueued) return;
  queued_.insert(queued_.end(), bytes.begin(), bytes.end());
  flush();
}

void SerialPort::flush() {
  if (queued_.empty()) return;
  const ssize_t count = ::write(file_.get(), queued_.data(), queued_.size());
  if (count > 0) queued_.erase(queued_.begin(), queued_.begin() + count);
}

}  // namespace ocelli::fleet
