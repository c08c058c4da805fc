#include "host/fleet/dashboard/json.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "host/report/coverage_table.h"

namespace ocelli::fleet {
namespace {

// "[a, b]" or "{a, b}", of what `each` makes of the items. Empty results are left out.
template <typename Items, typename Each>
std::string joined(const char (&brackets)[3], const Items& items, const Each& each) {
  std::string text(1, brackets[0]);
  for (const auto& item : items) {
    const std::string part = each(item);
    if (!part.empty()) text += (text.size() > 1 ? ", " : "") + part;
  }
  return text + brackets[1];
}

// JSON has no NaN, and a report's floats are whatever its sender put there.
double finite(double value) { return std::isfinite(value) ? value : 0; }

const char* name_of(node::Presence presence) {
  constexpr const char* kNames[] = {"offline", "blind", "online"};
  return kNames[static_cast<int>(presence)];
}

std::string counts_json(const Counts& counts, bool known) {
  if (!known) return "null";
  return joined("{}", counts, [](const auto& entry) {
    return fmt::format("{}: {}", json_quoted(entry.first), entry.second);
  });
}

std::string detection_fields(const Camera& camera, const Detection& detection) {
  const Box& box = detection.box;
  return fmt::format(R"("label": {}, "score": {:.2f}, "box": [{:.1f}, {:.1f}, {:.1f}, {:.1f}])",
                     json_quoted(camera.label(detection.label)), detection.score, box.x1, box.y1,
                     box.x2, box.y2);
}

std::string object_json(const Camera& camera, const fusion::FusedObject& object) {
  std::vector<wire::NodeId> witnesses;
  for (int bit = 0; bit <= fusion::kMaxPeers; ++bit) {
    if ((object.seen_by >> bit & 1) == 0) continue;
    witnesses.push_back(bit == 0 ? camera.id : camera.report.peers[bit - 1].id);
  }
  return fmt::format(R"({{{}, "id": {}, "still": {}, "seen_by": [{}]}})",
                     detection_fields(camera, object.detection), object.id, object.still,
                     fmt::join(witnesses, ", "));
}

std::string place_fields(const std::string& name, bool is_line, fusion::Counts counts, bool seen) {
  return fmt::format(R"("name": {}, "line": {}, "in": {}, "out": {}, "inside": {})",
                     json_quoted(name), is_line, counts.in, counts.out,
                     seen && !is_line ? std::to_string(counts.inside) : "null");
}

std::string zone_json(const CameraZone& zone, bool seen) {
  const Span<const Point> points(zone.shape.points, zone.shape.count);
  return fmt::format(R"({{{}, "points": {}}})",
                     place_fields(zone.name, zone.shape.is_line(), zone.counts, seen),
                     joined("[]", points, [](Point point) {
                       return fmt::format("[{:.1f}, {:.1f}]", finite(point.x), finite(point.y));
                     }));
}

std::string places_json(const FleetState& state) {
  return joined("[]", state.places, [](const auto& entry) {
    const Place& place = entry.second;
    return "{" + place_fields(entry.first, place.is_line, place.counts, place.seen) + "}";
  });
}

std::string peer_json(const node::PeerReport& peer) {
  if (peer.id == 0) return {};
  return fmt::format(
      R"({{"node": {}, "state": "{}", "calibrated": {}, "confidence": {:.2f}, "loss": {:.2f}, )"
      R"("round_trip_ms": {}, "clock_offset_ms": {}}})",
      peer.id, name_of(peer.presence), peer.calibrated, peer.confidence, peer.loss,
      peer.round_trip_ms, peer.clock_offset_ms);
}

std::string packets_json(const node::Counters& packets) {
  return fmt::format(
      R"({{"sent": {}, "accepted": {}, "malformed": {}, "forged": {}, "replayed": {}}})",
      packets.sent, packets.accepted, packets.malformed, packets.forged, packets.replayed);
}

std::string metrics_json(const node::Metrics& metrics) {
  return fmt::format(
      R"({{"own": {}, "peer": {}, "fused": {}, "interval_us": {}, "infer_us": {}, "fuse_us": {}, )"
      R"("bytes_sent": {}, "bytes_received": {}, "ram_bytes": {}, "energy_uj": {:.1f}}})",
      metrics.own, metrics.peer, metrics.fused, metrics.interval_us, metrics.infer_us,
      metrics.fuse_us, metrics.bytes_sent, metrics.bytes_received, metrics.ram_bytes,
      finite(metrics.energy_uj()));
}

std::string totals_fields(const Camera& camera) {
  return fmt::format(R"("node": {}, "name": {}, "coverage": {}, "reports": {}, "joules": {:.3f})",
                     camera.id, json_quoted(camera.name),
                     fusion::coverage_json(camera.coverage, camera.seconds), camera.reports,
                     finite(camera.joules));
}

}  // namespace

std::string json_quoted(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string to_json(const Camera& camera) {
  const node::Report& report = camera.report;
  const bool seeing = camera.is_seeing();
  const std::string own = joined("[]", camera.own, [&](const Detection& detection) {
    return "{" + detection_fields(camera, detection) + "}";
  });
  const std::string objects =
      joined("[]", camera.objects, [&](const auto& object) { return object_json(camera, object); });
  return fmt::format(
      R"({{{}, "state": "{}", "method": "{}", "frame": {}, "width": {}, "height": {}, )"
      R"("picture": {}, "counts": {}, "detections": {}, "objects": {}, "zones": {}, "peers": {}, )"
      R"("metrics": {}, "packets": {}}})",
      totals_fields(camera), name_of(camera.presence),
      camera.method == node::Method::kWbf ? "wbf" : "auto", report.number, report.frame.width,
      report.frame.height, camera.picture != nullptr, counts_json(camera.counts(), seeing),
      seeing ? own : "null", seeing ? objects : "null",
      joined("[]", camera.zones, [&](const CameraZone& zone) { return zone_json(zone, seeing); }),
      joined("[]", report.peers, peer_json), metrics_json(report.metrics),
      packets_json(report.counters));
}

std::string to_json(const FleetState& state) {
  const Counts counts = state.counts();
  return fmt::format(
      R"({{"counts": {}, "cameras": {}, "places": {}, "packets": {}, "notices": {}}})",
      counts_json(counts, !counts.empty()),
      joined("[]", state.cameras, [](const auto& entry) { return to_json(*entry.second); }),
      places_json(state), packets_json(state.packets),
      joined("[]", state.notices, [&](const LoggedNotice& notice) {
        return fmt::format(R"({{"seconds_ago": {}, "text": {}, "problem": {}}})",
                           std::max<wire::Time>(state.now - notice.time, 0) / 1000,
                           json_quoted(notice.text), notice.is_problem);
      }));
}

std::string summary_json(const FleetState& state) {
  return fmt::format(
      R"({{"cameras": {}, "places": {}}})",
      joined("[]", state.cameras,
             [](const auto& entry) { return "{" + totals_fields(*entry.second) + "}"; }),
      places_json(state));
}

}  // namespace ocelli::fleet
