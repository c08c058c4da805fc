#include "host/fleet/dashboard/overview.h"

#include <fmt/core.h>

#include <set>

#include "host/base/text.h"
#include "host/report/coverage_table.h"

namespace ocelli::fleet {
namespace {

constexpr size_t kMaxNotices = 30;

// Adds to the run's totals the frames up to this one. A report carries its node's tally since boot,
// which covers those whose reports were lost.
void tally(Camera& camera, const node::Report& report, bool continuous, wire::Time now) {
  const fusion::Coverage &before = camera.report.coverage, &after = report.coverage;
  const auto frames = static_cast<int32_t>(after.frames() - before.frames());
  const node::Metrics& metrics = report.metrics;
  if (continuous && frames > 0) {
    using fusion::Coverage;
    for (const auto row : {&Coverage::silent, &Coverage::own_only, &Coverage::peer_only,
                           &Coverage::both, &Coverage::fused}) {
      camera.coverage.*row += after.*row - before.*row;
    }
    camera.seconds += static_cast<double>(now - camera.heard) / 1e3;
    camera.joules += frames * (metrics.energy_uj() / 1e6);
  } else {
    camera.coverage.add(metrics.own, metrics.peer, metrics.fused);
    camera.seconds += metrics.interval_us / 1e6;
    camera.joules += metrics.energy_uj() / 1e6;
  }
  ++camera.reports;
  camera.heard = now;
}

fusion::Occupancy occupancy_of(const Camera& camera, const CameraZone& zone) {
  fusion::Occupancy occupancy = {camera.id, zone.counts.inside, {}};
  for (const fusion::FusedObject& object : camera.objects) {
    if (!fusion::occupies(object, zone.shape)) continue;
    occupancy.occupants.push_back({object.id, {}});
    auto& seen_by = occupancy.occupants.back().seen_by;
    for (int slot = 0; slot < fusion::kMaxPeers; ++slot) {
      if ((object.seen_by >> (1 + slot) & 1) != 0) seen_by.push_back(camera.report.peers[slot].id);
    }
  }
  return occupancy;
}

}  // namespace

std::string Camera::label(int32_t index) const {
  return static_cast<size_t>(index) < labels.size() ? labels[index]
                                                    : fmt::format("class {}", index);
}

Counts Camera::counts() const {
  Counts counts;
  for (const std::string& text : labels) counts[text] = 0;
  for (const fusion::FusedObject& object : objects) ++counts[label(object.detection.label)];
  return counts;
}

Counts FleetState::counts() const {
  Counts counts;
  std::map<std::string, std::set<fusion::ObjectId>> identities;
  for (const auto& [id, camera] : cameras) {
    if (!camera->is_seeing()) continue;
    // WBF gives no identities, but with it every camera shows the same objects.
    for (const auto& [label, count] : camera->counts()) {
      counts[label] = std::max(counts[label], count);
    }
    for (const fusion::FusedObject& object : camera->objects) {
      if (object.id != 0) identities[camera->label(object.detection.label)].insert(object.id);
    }
  }
  for (const auto& [label, ids] : identities) {
    counts[label] = std::max<uint32_t>(counts[label], ids.size());
  }
  return counts;
}

std::string to_text(const node::Notice& notice) {
  // A Watcher gives itself an id with the top bit set.
  const std::string who = notice.node >> 31 ? "the hub" : fmt::format("node {}", notice.node);
  return fmt::format("{} {}{}", who, notice.text(), notice.cause);
}

std::string summary_text(const FleetState& state) {
  std::string text;
  for (const auto& [id, camera] : state.cameras) {
    if (camera->reports == 0) continue;
    const std::string name = printable(camera->name);
    text += fmt::format("\nCoverage, from {}'s side\n\n{}", name,
                        fusion::coverage_table(camera->coverage, camera->seconds, name, "Peers"));
  }
  if (!state.places.empty()) text += '\n';
  for (const auto& [name, place] : state.places) {
    text += fmt::format("{}: {} in, {} out\n", printable(name), place.counts.in, place.counts.out);
  }
  return text.empty() ? "No camera was heard.\n" : text;
}

Camera* Overview::change(wire::NodeId node) {
  const auto found = state_.cameras.find(node);
  if (found == state_.cameras.end()) return nullptr;
  const auto copy = std::make_shared<Camera>(*found->second);
  found->second = copy;
  return copy.get();
}

void Overview::take(wire::NodeId node, const node::Profile& profile) {
  const std::lock_guard lock(mutex_);
  state_.cameras.try_emplace(node, std::make_shared<Camera>());
  Camera& camera = *change(node);
  camera.id = node;
  camera.name = *profile.name != 0 ? profile.name : fmt::format("Node {}", node);
  camera.method = profile.method;
  if (camera.reports == 0 && presence_.contains(node)) camera.presence = presence_[node];
  camera.labels.clear();
  for (const char* label = profile.labels.begin(); label < profile.labels.end();
       label += camera.labels.back().size() + 1) {
    camera.labels.emplace_back(label);
  }
  camera.zones.resize(profile.zones.size());
  for (size_t i = 0; i < profile.zones.size(); ++i) {
    camera.zones[i].name = profile.zones[i].name;
    camera.zones[i].shape = profile.zones[i].shape;
  }
  continuous_[node] = false;
}

void Overview::take(const node::Report& report, wire::Time now) {
  const std::lock_guard lock(mutex_);
  Camera* const camera = change(report.node);
  if (!camera) return;
  state_.now = now;
  tally(*camera, report, std::exchange(continuous_[report.node], true), now);
  camera->presence = node::Presence::kOnline;
  camera->own.assign(report.own.begin(), report.own.end());
  camera->objects.assign(report.objects.begin(), report.objects.end());
  for (size_t i = 0; i < std::min(report.zones.size(), camera->zones.size()); ++i) {
    camera->zones[i].counts = report.zones[i];
  }
  for (fusion::Passage passage : report.passages) {
    if (passage.shape >= camera->zones.size()) continue;
    passage.time += static_cast<fusion::Millis>(now - report.captured);
    passages_[camera->zones[passage.shape].name].add(report.node, passage);
  }
  node::Report& kept = camera->report = report;
  kept.own = {};
  kept.objects = kept.candidates = {};
  kept.zones = {};
  kept.passages = {};
  kept.image = nullptr;
}

void Overview::take(const node::Notice& notice, wire::Time now) {
  const std::lock_guard lock(mutex_);
  const LoggedNotice logged = {now, to_text(notice), notice.is_problem()};
  if (logged.is_problem) {
    std::erase_if(state_.notices, [&](const LoggedNotice& old) { return old.text == logged.text; });
  }
  state_.notices.push_back(logged);
  if (state_.notices.size() > kMaxNotices) state_.notices.pop_front();

  using enum node::Presence;
  for (const node::Presence presence : {kOffline, kBlind, kOnline}) {
    if (notice.kind != notice_of(presence)) continue;
    presence_[notice.node] = presence;
    Camera* const camera = change(notice.node);
    // What it last saw is stale, so a camera is back only with its next report.
    if (camera && (presence != kOnline || camera->reports == 0)) camera->presence = presence;
  }
}

void Overview::take(wire::NodeId node, std::shared_ptr<const Image> picture) {
  const std::lock_guard lock(mutex_);
  if (Camera* const camera = change(node)) camera->picture = std::move(picture);
}

void Overview::tick(wire::Time now, const node::Counters& packets) {
  const std::lock_guard lock(mutex_);
  state_.now = now;
  state_.packets = packets;
}

FleetState Overview::state() const {
  const std::lock_guard lock(mutex_);
  FleetState state = state_;
  std::map<std::string, std::vector<fusion::Occupancy>> occupancies;
  for (const auto& [id, camera] : state.cameras) {
    for (const CameraZone& zone : camera->zones) {
      Place& place = state.places[zone.name];
      place.is_line = zone.shape.is_line();
      place.counts.in = zone.counts.in;
      place.counts.out = zone.counts.out;
      place.seen |= camera->is_seeing();
      if (camera->is_seeing() && !place.is_line)
        occupancies[zone.name].push_back(occupancy_of(*camera, zone));
      // One camera's own totals are whole, whereas passages come only in the reports that arrive.
      if (++place.cameras == 1) continue;
      const auto merged = passages_.find(zone.name);
      place.counts.in = merged == passages_.end() ? 0 : merged->second.in();
      place.counts.out = merged == passages_.end() ? 0 : merged->second.out();
    }
  }
  for (const auto& [name, cameras] : occupancies)
    state.places[name].counts.inside = fusion::count_inside(cameras);
  return state;
}

std::shared_ptr<const Camera> Overview::camera(wire::NodeId node) const {
  const std::lock_guard lock(mutex_);
  const auto found = state_.cameras.find(node);
  return found == state_.cameras.end() ? nullptr : found->second;
}

}  // namespace ocelli::fleet
