#include "host/fleet/dashboard/publisher.h"

#include <fmt/core.h>

#include <sstream>

#include "host/base/json.h"
#include "host/fleet/dashboard/json.h"

namespace ocelli::fleet {

std::string topic_level(std::string_view text) {
  std::string level;
  for (const unsigned char c : text) {
    if (c < 128 && std::isalnum(c)) {
      level += static_cast<char>(c);
    } else {
      level += c == ' ' ? "-" : fmt::format("_{:02x}", c);
    }
  }
  return level.empty() ? "_" : level;
}

// One camera or the whole fleet, as Home Assistant's device with its sensors.
class Publisher::Device {
 public:
  Device(const Broker& broker, const std::string& level, std::string name, bool available)
      : broker_(broker),
        topic_(broker.settings().prefix + "/" + level),
        id_(topic_level(broker.settings().prefix) + "_" + level),
        name_(std::move(name)),
        available_(available) {}

  void add_counts(const Counts& counts) {
    for (const auto& [label, count] : counts) {
      add("count/" + topic_level(label), label, "measurement", count);
    }
  }

  void add_zone(const std::string& name, const fusion::Counts& counts, bool is_line, bool seen) {
    const std::string path = "zone/" + topic_level(name);
    add(path + "/in", name + " in", "total_increasing", counts.in);
    add(path + "/out", name + " out", "total_increasing", counts.out);
    if (is_line) return;
    add(path + "/inside", name, "measurement", seen ? std::optional(counts.inside) : std::nullopt);
  }

  const std::string& topic() const { return topic_; }
  bool available() const { return available_; }
  const Topics& topics() const { return topics_; }

 private:
  void add(const std::string& path, const std::string& name, const char* state_class,
           std::optional<uint32_t> value) {
    // Home Assistant reads "None" as unknown.
    topics_[topic_ + "/" + path] = value && available_ ? std::to_string(*value) : "None";
    const std::string& discovery = broker_.settings().discovery;
    if (discovery.empty()) return;
    std::string sensor = path;
    std::ranges::replace(sensor, '/', '_');
    // Unless both the publisher and the camera are there, the sensor is unavailable.
    topics_[fmt::format("{}/sensor/{}/{}/config", discovery, id_, sensor)] = json_text(
        {{"name", name},
         {"unique_id", id_ + "_" + sensor},
         {"state_topic", topic_ + "/" + path},
         {"state_class", state_class},
         {"availability",
          {{{"topic", broker_.status_topic()}}, {{"topic", topic_ + "/availability"}}}},
         {"availability_mode", "all"},
         {"device",
          {{"identifiers", Json::array({id_})}, {"name", name_}, {"manufacturer", "Ocelli"}}}});
  }

  const Broker& broker_;
  std::string topic_, id_, name_;
  bool available_;
  Topics topics_;
};

void Publisher::update(const FleetState& state) {
  const uint32_t connections = broker_.connections();
  bool news = std::exchange(connections_, connections) != connections;
  if (news) {
    published_.clear();
    for (auto& [device, topics] : retained_) {
      for (auto& [topic, payload] : topics) payload.clear();
    }
  }
  if (whole_fleet_) call_roll(state);
  for (const auto& [id, camera] : state.cameras) {
    if (std::exchange(published_[id], camera) == camera) continue;
    publish(*camera);
    news = true;
  }
  if (news && whole_fleet_) publish_totals(state);
}

// The broker still has the last run's readings. A camera that has died since must not seem alive.
void Publisher::call_roll(const FleetState& state) {
  std::istringstream earlier(broker_.take_note());
  for (wire::NodeId id = 0; earlier >> id;) {
    if (!state.cameras.contains(id)) retain(Device(broker_, std::to_string(id), "", false));
  }
  if (published_.size() == state.cameras.size()) return;
  std::string roll;
  for (const auto& [id, camera] : state.cameras) roll += fmt::format("{} ", id);
  broker_.leave_note(roll);
}

void Publisher::publish(const Camera& camera) {
  Device device(broker_, std::to_string(camera.id), camera.name, camera.is_seeing());
  device.add_counts(camera.counts());
  for (const CameraZone& zone : camera.zones) {
    device.add_zone(zone.name, zone.counts, zone.shape.is_line(), true);
  }
  retain(device);
  broker_.publish(device.topic() + "/frame", to_json(camera), false);
}

void Publisher::publish_totals(const FleetState& state) {
  const Counts counts = state.counts();
  if (!counts.empty()) fleet_counts_ = counts;
  Device device(broker_, "fleet", "Ocelli fleet", !counts.empty());
  device.add_counts(fleet_counts_);
  for (const auto& [name, place] : state.places) {
    device.add_zone(name, place.counts, place.is_line, place.seen);
  }
  retain(device);
}

void Publisher::retain(const Device& device) {
  Topics& retained = retained_[device.topic()];
  const auto put = [&](const std::string& topic, const std::string& payload) {
    if (std::exchange(retained[topic], payload) != payload) broker_.publish(topic, payload, true);
  };
  // In this order, a subscriber never takes an old reading for a new one.
  const std::string availability = device.topic() + "/availability";
  if (!device.available()) put(availability, "offline");
  for (const auto& [topic, payload] : device.topics()) put(topic, payload);
  if (device.available()) put(availability, "online");

  // An empty message removes a topic, and with it the sensor of a label that has gone.
  std::erase_if(retained, [&](const auto& entry) {
    const bool gone = entry.first != availability && !device.topics().contains(entry.first);
    if (gone) broker_.publish(entry.first, "", true);
    return gone;
  });
}

}  // namespace ocelli::fleet
