#include "host/fleet/simulator/fleet.h"

#include "host/base/error.h"
#include "host/fleet/simulator/virtual_board.h"

namespace ocelli::simulator {
namespace {

// Classes are named by their numbers.
std::string labels_of(const fusion::Scene& scene) {
  int32_t last = 0;
  for (const fusion::Recording& recording : scene.recordings) {
    if (recording.frames.empty()) throw Error("{}: has no frames", recording.name);
    for (const std::vector<Detection>& frame : recording.frames) {
      for (const Detection& detection : frame) last = std::max(last, detection.label);
    }
  }
  std::string labels;
  for (int32_t label = 0; label <= std::min(last, 999); ++label)
    labels += std::to_string(label) + '\0';
  return labels;
}

}  // namespace

Fleet::Fleet(Scenario scenario)
    : scenario_(std::move(scenario)), labels_(labels_of(scenario_.scene)) {
  RandomSource random(scenario_.seed, UINT32_MAX);
  for (uint8_t& byte : scenario_.config.link.key.bytes) byte = random.bits();
  for (size_t camera = 0; camera < scenario_.scene.recordings.size(); ++camera) {
    boards_.push_back(std::make_unique<VirtualBoard>(*this, camera));
    alarms_.emplace(0, camera);
  }
}

Fleet::~Fleet() = default;

node::Node* Fleet::node(size_t camera) { return boards_.at(camera)->node(); }

Watcher& Fleet::add_hub(Watcher::Handlers handlers) {
  const node::Address address = network_.add_station();
  handlers.transmit = [this, address](node::Address to, wire::Bytes bytes) {
    if (on_transmit) on_transmit(address, to, bytes);
    network_.transmit(address, to, bytes, now_);
  };
  alarms_.emplace(now_, address);
  const uint64_t session = RandomSource(scenario_.seed, 1 + address).bits();
  return *hubs_.emplace_back(std::make_unique<Watcher>(scenario_.config.link.key, session,
                                                       std::move(handlers), boards_.size() + 8));
}

void Fleet::inject(node::Address from, node::Address to, wire::Bytes bytes) {
  if (to < boards_.size()) return boards_[to]->hand_over(from, bytes);
  hubs_.at(to - boards_.size())->receive(bytes, from, now_ / 1000);
}

void Fleet::wake(size_t station) {
  Instant next = now_ + 1000 * node::Node::kLongestWait;
  if (station < boards_.size()) {
    next = boards_[station]->wake();
  } else {
    hubs_[station - boards_.size()]->tick(now_ / 1000);
  }
  alarms_.emplace(next, station);
}

void Fleet::run_until(double seconds) {
  const Instant end = instant_of(seconds);
  while (!alarms_.empty()) {
    const auto [alarm, station] = *alarms_.begin();
    const Instant next = std::min(alarm, network_.next_arrival());
    if (next >= end) break;
    now_ = next;
    if (alarm == next) {
      alarms_.erase(alarms_.begin());
      wake(station);
    } else {
      const Datagram datagram = network_.take();
      inject(datagram.from, datagram.to, *datagram.bytes);
    }
  }
  now_ = std::max(now_, end);
}

}  // namespace ocelli::simulator
