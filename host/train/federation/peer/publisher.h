// The side of a peer that others call: it says which round it has reached, and hands out its latest
// update. Nothing that a caller sends can change the model.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "host/train/federation/message.h"
#include "host/train/federation/peer/membership.h"
#include "host/train/federation/peer/sockets.h"

namespace ocelli::federation {

class Publisher {
 public:
  explicit Publisher(const Membership& membership);

  void publish(int round, Weights weights);

  // Whether that peer has fetched the latest update.
  bool has_reached(int peer) const;

 private:
  // The weights as a reader has decoded them.
  struct Copy {
    uint64_t name = 0;
    Weights weights;
    int round = 0;
  };
  struct Encoded {
    Bytes message;
    std::shared_ptr<const Copy> result;
  };

  Bytes answer(std::span<const uint8_t> request);
  Encoded encode(const Copy* base) const;

  const Membership& membership_;
  mutable std::mutex mutex_;
  int round_ = 0;
  Weights weights_;
  std::map<int, std::shared_ptr<const Copy>> copies_;  // by reader
  std::map<uint64_t, Encoded> encoded_;  // by base, so that readers in step share the work
  std::set<std::string> refusals_;       // that have been logged
  Server server_;                        // last, as its thread uses the rest
};

}  // namespace ocelli::federation
