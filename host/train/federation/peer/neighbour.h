// Another peer, as this one calls it. Every wait has an end, and whatever goes wrong is logged.
#pragma once

#include <optional>

#include "host/train/federation/message.h"
#include "host/train/federation/peer/membership.h"
#include "host/train/federation/peer/sockets.h"

namespace ocelli::federation {

class Neighbour {
 public:
  Neighbour(const Membership& membership, int id);

  enum class State { kPresent, kSilent, kRefused };

  // Waits for it to answer at all.
  State meet(Clock::time_point deadline);

  // Waits until it has published `round`, or `done` says so, or it is not present. Returns the last
  // round that it had published, or 0.
  int wait_for(int round, Clock::time_point deadline, const std::function<bool()>& done = {});

  // Its latest update, if that is sound and has not been taken before.
  // `published` is what wait_for() returned.
  std::optional<Update> fetch(int published, const Weights& own);

  // Of all requests and answers since the last call.
  int64_t take_bytes() { return std::exchange(bytes_, 0); }

 private:
  // Nothing if it is silent. The message's body lasts until the next call.
  std::optional<Message> call(Kind kind, const std::function<bool()>& give_up);
  std::optional<int> ask(double patience, const std::function<bool()>& done = {});
  void become(State state, const std::string& news);

  const Membership& membership_;
  int id_;
  Client client_;
  State state_ = State::kPresent;
  std::string news_;
  Bytes answer_;
  uint64_t copy_name_ = 0;
  Weights copy_;
  int taken_ = 0;  // the round of the last update
  int64_t bytes_ = 0;
};

}  // namespace ocelli::federation
