// The link, storage and entropy of a board that exists only in memory. A subclass adds the camera.
#pragma once

#include <deque>
#include <map>

#include "core/node/board.h"
#include "host/fleet/simulator/virtual_network.h"

namespace ocelli::simulator {

class MemoryBoard : public node::Board {
 public:
  // `network` and `now` must outlive it.
  MemoryBoard(VirtualNetwork& network, const Instant& now, node::Address address)
      : random_(network.scenario().seed, 1 + address),
        network_(network),
        now_(now),
        address_(address) {}

  void deliver(node::Address from, wire::Bytes bytes) {
    inbox_.push_back({from, {bytes.begin(), bytes.end()}});
  }

  uint64_t microseconds() override { return now_; }
  void transmit(node::Address to, wire::Bytes bytes) override {
    network_.transmit(address_, to, bytes, now_);
  }
  size_t receive(Span<uint8_t> bytes, node::Address& from) override;
  size_t load(node::Record record, Span<uint8_t> bytes) override;
  bool store(node::Record record, wire::Bytes bytes) override;
  bool entropy(Span<uint8_t> bytes) override;

 protected:
  ~MemoryBoard() = default;

  std::deque<std::pair<node::Address, std::vector<uint8_t>>> inbox_;
  RandomSource random_;

 private:
  VirtualNetwork& network_;
  const Instant& now_;
  node::Address address_;
  std::map<node::Record, std::vector<uint8_t>> storage_;
};

}  // namespace ocelli::simulator
