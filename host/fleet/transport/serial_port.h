// A serial port that may be absent at first, and be unplugged and plugged in again at any time.
#pragma once

#include <string>
#include <vector>

#include "host/base/log.h"
#include "host/fleet/transport/waiting.h"

namespace ocelli::fleet {

struct SerialSettings {
  std::string port;
  uint32_t baud = 115'200;
};

// No call waits.
class SerialPort {
 public:
  // Throws Error if Linux has no such baud rate.
  SerialPort(SerialSettings settings, const Log& log);

  // Returns how many bytes there were. This also reopens the port and sends what is queued, so
  // call it several times a second.
  size_t read(Span<uint8_t> bytes);
  // All of them are dropped if the line is away or far behind.
  void write(wire::Bytes bytes);

  const std::string& name() const { return settings_.port; }
  int descriptor() const { return file_.get(); }

 private:
  void reopen();
  void flush();

  SerialSettings settings_;
  uint32_t speed_;
  StatusLine status_;
  Descriptor file_;
  wire::Time next_try_ = 0;
  std::vector<uint8_t> queued_;
};

}  // namespace ocelli::fleet
