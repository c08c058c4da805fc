// Requests and answers over ZeroMQ, encrypted and authenticated both ways by CURVE. The two key
// pairs come from the fleet's key, so whoever lacks that cannot finish a handshake.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "core/wire/hmac.h"
#include "host/train/federation/delta.h"

namespace ocelli::federation {

using Clock = std::chrono::steady_clock;

inline Clock::time_point after(double seconds) {
  return Clock::now() +
         std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

// Answers on a thread of its own, however busy the rest of the process is.
class Server {
 public:
  using Answer = std::function<Bytes(std::span<const uint8_t> request)>;

  // Throws Error if it cannot listen there.
  Server(const std::string& address, const wire::Key& key, double linger_seconds, Answer answer);
  // Waits up to `linger_seconds` for answers that are on their way.
  ~Server();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

class Client {
 public:
  // An answer of over `longest` bytes is cut off unread, and so never comes.
  Client(std::string address, const wire::Key& key, int64_t longest);
  ~Client();

  // Nothing if no answer has come when `give_up`, which is asked now and then, says so.
  std::optional<Bytes> call(const Bytes& request, const std::function<bool()>& give_up);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ocelli::federation
