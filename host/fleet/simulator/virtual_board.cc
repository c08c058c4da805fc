#include "host/fleet/simulator/virtual_board.h"

#include "host/base/error.h"

namespace ocelli::simulator {

VirtualBoard::VirtualBoard(Fleet& fleet, size_t camera)
    : MemoryBoard(fleet.network_, fleet.now_, camera),
      fleet_(fleet),
      scenario_(fleet.scenario_),
      camera_(camera),
      recording_(scenario_.scene.recordings[camera]),
      clock_at_boot_(instant_of(scenario_.clock_start_seconds +
                                random_.below(scenario_.clock_spread_seconds))),
      clock_rate_(1 + (random_.below(2) - 1) * scenario_.clock_drift_ppm / 1e6),
      stride_(scenario_.frame_rate > 0 ? std::max(recording_.frame_rate / scenario_.frame_rate, 1.0)
                                       : 1),
      phase_(random_.below(stride_)) {}

bool VirtualBoard::suffers(Event::Kind kind) const {
  return std::ranges::any_of(scenario_.events, [&](const Event& event) {
    return event.kind == kind && affects(event, camera_, fleet_.now_);
  });
}

void VirtualBoard::boot() {
  booted_ = fleet_.now_;
  node::Config config = scenario_.config;
  config.id = scenario_.id(camera_);
  config.name = recording_.name.c_str();
  node_ = std::make_unique<node::Node>(*this, config);
  Status status = node_->set_model({nullptr, {}, fleet_.labels_});
  if (status.ok()) status = node_->start();
  if (!status.ok()) throw Error("node {}: {}", config.id, status.message());
}

Instant VirtualBoard::wake() {
  if (suffers(Event::Kind::kOff) || suffers(Event::Kind::kReboot)) {
    node_.reset();
    clock_at_boot_ = 0;
  } else if (!node_) {
    boot();
  }
  while (node_ && node_->step()) continue;
  while (ready(shot_) <= fleet_.now_) ++shot_;

  Instant next = std::min<Instant>(ready(shot_), fleet_.now_ + 1000 * node::Node::kLongestWait);
  for (const Event& event : scenario_.events) {
    if (instant_of(event.at) > fleet_.now_) next = std::min(next, instant_of(event.at));
  }
  return next;
}

void VirtualBoard::hand_over(node::Address from, wire::Bytes bytes) {
  deliver(from, bytes);
  while (node_ && (node_->step() || !inbox_.empty())) continue;
  inbox_.clear();
}

uint64_t VirtualBoard::microseconds() {
  return clock_at_boot_ + static_cast<Instant>((fleet_.now_ - booted_) * clock_rate_);
}

size_t VirtualBoard::footage_frame(size_t shot) const {
  return static_cast<size_t>(phase_ + shot * stride_);
}

Instant VirtualBoard::ready(size_t shot) const {
  return instant_of(recording_.seconds(footage_frame(shot)) + scenario_.infer_ms / 1000);
}

bool VirtualBoard::capture(node::Frame& frame) {
  if (ready(shot_) > fleet_.now_ || suffers(Event::Kind::kBlind)) return false;
  frame.image.width = recording_.frame.width;
  frame.image.height = recording_.frame.height;
  frame.detected = true;
  frame.detections = recording_.frames[footage_frame(shot_++) % recording_.frames.size()];
  frame.age_us = frame.infer_us = instant_of(scenario_.infer_ms / 1000);
  return true;
}

void VirtualBoard::transmit(node::Address to, wire::Bytes bytes) {
  if (fleet_.on_transmit) fleet_.on_transmit(camera_, to, bytes);
  MemoryBoard::transmit(to, bytes);
}

void VirtualBoard::report(const node::Report& report) {
  if (fleet_.on_report) fleet_.on_report(camera_, footage_frame(shot_ - 1), report);
}

void VirtualBoard::notify(const node::Notice& notice) {
  if (fleet_.on_notice) fleet_.on_notice(camera_, notice);
}

}  // namespace ocelli::simulator
