#include "core/node/peers.h"

#include <new>

#include "core/node/links.h"

namespace ocelli::node {

void Peers::reset() {
  new (&fuser_) fusion::Fuser(config_.id, config_.fuser);
  follow_slots();
}

void Peers::follow_slots() {
  for (int i = 0; i < fusion::kMaxPeers; ++i) {
    const NodeId id = fuser_.peer(i).camera;
    if (id == slots_[i].id) continue;
    slots_[i] = {};
    slots_[i].id = id;
    raw_.clear(1 + i);
  }
}

int Peers::slot_of(NodeId id) const {
  for (int i = 0; i < fusion::kMaxPeers; ++i) {
    if (slots_[i].id == id) return i;
  }
  return -1;
}

int Peers::admit(NodeId id, bool at_once) {
  if (!fuser_.meet(id, at_once)) return -1;
  if (slot_of(id) < 0) follow_slots();
  return slot_of(id);
}

void Peers::hear(int slot, uint32_t pace, bool blind, Time now) {
  Slot& peer = slots_[slot];
  peer.measured.tick(now);
  peer.pace = pace != 0 ? pace : peer.measured.interval();
  peer.ever_heard = true;
  peer.blind = blind;
  peer.heard = now;
}

void Peers::take(int slot, uint32_t number, const fusion::Observation& observation) {
  Slot& peer = slots_[slot];
  const float lead = fusion::seconds_between(peer.captured, observation.captured);
  // A second copy, or one that was overtaken on the way.
  if (magnitude(lead) < 10 && (number == peer.number || lead < 0)) return;
  peer.number = number;
  peer.captured = observation.captured;
  replace_boxes(slot, observation.detections.size());
  if (config_.method == Method::kAuto) {
    fuser_.receive(observation);
    return;
  }
  for (const fusion::PackedDetection& packed : observation.detections) {
    raw_.add(1 + slot, unpack(packed, observation.frame).detection, observation.frame);
  }
}

RawFusion& Peers::replace_boxes(int slot, size_t count) {
  slots_[slot].boxes = count;
  raw_.clear(1 + slot);
  return raw_;
}

void Peers::watch(Time now) {
  for (int i = 0; i < fusion::kMaxPeers; ++i) {
    Slot& peer = slots_[i];
    Presence presence = peer.blind ? Presence::kBlind : Presence::kOnline;
    if (!peer.ever_heard || now - peer.heard >= offline_after(peer.pace))
      presence = Presence::kOffline;
    if (presence == peer.presence) continue;
    peer.presence = presence;
    if (presence != Presence::kOnline) {
      peer.boxes = 0;
      raw_.clear(1 + i);
    }
    board_.notify({notice_of(presence), peer.id});
  }
}

size_t Peers::fuse(fusion::FrameSize frame, Span<const Detection> own,
                   Span<fusion::FusedObject> objects) {
  if (config_.method == Method::kWbf) {
    for (const Detection& detection : own) raw_.add(0, detection, frame);
    return raw_.fuse(config_.wbf, frame, objects);
  }
  const size_t count = fuser_.fuse(objects);
  for (int i = 0; i < fusion::kMaxPeers; ++i) {
    Slot& peer = slots_[i];
    if (peer.calibrated == (fuser_.peer(i).state == fusion::PeerState::kCalibrated)) continue;
    peer.calibrated = !peer.calibrated;
    changed_ = true;
    board_.notify(
        {peer.calibrated ? Notice::Kind::kCalibrated : Notice::Kind::kUncalibrated, peer.id});
  }
  return count;
}

bool Peers::take_changes() { return std::exchange(changed_, false); }

void Peers::describe(Report& report, Time now) const {
  for (int i = 0; i < fusion::kMaxPeers; ++i) {
    const Slot& peer = slots_[i];
    if (peer.id == 0) continue;
    const Time silent = peer.ever_heard ? std::min<Time>(now - peer.heard, UINT32_MAX) : UINT32_MAX;
    report.peers[i] = {peer.id,         peer.presence,
                       peer.calibrated, fuser_.peer(i).confidence,
                       peer.boxes,      static_cast<uint32_t>(silent)};
    if (peer.calibrated || config_.method == Method::kWbf) report.metrics.peer += peer.boxes;
  }
}

}  // namespace ocelli::node
