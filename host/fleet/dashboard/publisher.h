// A fleet's readings as MQTT topics, each announced to Home Assistant. docs/reference/fleet.md
// lists them.
//
// A reading is a bare number in a topic of its own, so Home Assistant needs no template, and no
// label is ever part of one.
#pragma once

#include "host/fleet/dashboard/overview.h"
#include "host/fleet/transport/broker.h"

namespace ocelli::fleet {

// Any text as one level of a topic and as an id for Home Assistant. Different texts stay different:
// a space becomes "-", and any other byte but a letter or digit "_" and two hexadecimal digits.
std::string topic_level(std::string_view text);

class Publisher {
 public:
  // `whole_fleet` adds the counts across cameras.
  Publisher(Broker& broker, bool whole_fleet) : broker_(broker), whole_fleet_(whole_fleet) {}

  // Sends what has changed, and after a reconnection all of it.
  void update(const FleetState& state);

 private:
  class Device;
  using Topics = std::map<std::string, std::string>;  // and what the broker retains in them

  void call_roll(const FleetState& state);
  void publish(const Camera& camera);
  void publish_totals(const FleetState& state);
  void retain(const Device& device);

  Broker& broker_;
  bool whole_fleet_;
  uint32_t connections_ = 0;
  std::map<wire::NodeId, std::shared_ptr<const Camera>> published_;
  std::map<std::string, Topics> retained_;  // by device
  Counts fleet_counts_;                     // the last that were known
};

}  // namespace ocelli::fleet
