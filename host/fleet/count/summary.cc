#include "host/fleet/count/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/base/json.h"

namespace ocelli::counting {
namespace {

double rounded(double value, double steps) { return std::round(value * steps) / steps; }

struct Link : fusion::Peer {
  float overlap = 0;
  double since = 0;

  bool calibrated() const { return state == fusion::PeerState::kCalibrated; }
};

std::vector<Link> links_of(const fusion::Site& site, size_t camera) {
  std::vector<Link> links;
  const auto fuser = site.fuser(camera);
  for (int slot = 0; fuser && slot < fusion::kMaxPeers; ++slot) {
    Link link = {fuser->peer(slot), fuser->overlap(slot)};
    if (link.state == fusion::PeerState::kAbsent) continue;
    for (const fusion::CalibrationEvent& event : site.calibration_events(camera)) {
      if (event.peer == link.camera) link.since = event.seconds;
    }
    links.push_back(link);
  }
  std::ranges::sort(links, {}, &Link::camera);
  return links;
}

Json camera_json(const Findings& findings, size_t camera) {
  const std::vector<Camera>& cameras = findings.setup.cameras;
  Json peers = Json::array(), events = Json::array();
  for (const Link& link : links_of(findings.site, camera)) {
    peers.push_back({{"name", cameras[link.camera].name},
                     {"calibrated", link.calibrated()},
                     {"confidence", rounded(link.confidence, 100)}});
    if (!link.calibrated()) continue;
    peers.back().update({{"overlap", rounded(link.overlap, 100)},
                         {"lag_seconds", rounded(link.lag_seconds, 1000)},
                         {"homography", link.to_my_pixels.m}});
  }
  for (const auto& [peer, seconds, calibrated] : findings.site.calibration_events(camera)) {
    events.push_back({{"seconds", rounded(seconds, 1000)},
                      {"peer", cameras[peer].name},
                      {"calibrated", calibrated}});
  }
  const CameraLog& log = findings.logs[camera];
  return {{"name", cameras[camera].name},
          {"frames", log.frames()},
          {"detections", log.detections()},
          {"fused", log.boxes()},
          {"from_peers", log.boxes_from_peers()},
          {"peers", peers},
          {"events", events}};
}

Json place_json(const Findings& findings, size_t index) {
  const auto& [name, is_line, counts] = findings.site.counts()[index];
  const Activity& total = findings.timeline.totals()[index];
  Json json = {{"name", name}, {"in", counts.in}, {"out", counts.out}};
  if (!is_line) {
    json.update({{"inside", counts.inside},
                 {"mean_inside", rounded(total.mean_inside(), 1000)},
                 {"most_inside", total.most_inside},
                 {"mean_dwell_seconds",
                  total.visits() > 0 ? Json(rounded(total.mean_dwell(), 100)) : Json()}});
  }
  json["classes"] = Json::object();
  for (const auto& [label, part] : total.by_class)
    json["classes"][findings.setup.label(label)] = {{"in", part.in}, {"out", part.out}};
  for (const fusion::Place& place : findings.setup.places) {
    if (place.name != name) continue;
    Json points;
    for (const Point& p : std::span(place.shape.points, place.shape.count))
      points.push_back({rounded(p.x, 100), rounded(p.y, 100)});
    json["drawings"].push_back(
        {{"camera", findings.setup.cameras[place.camera].name}, {"points", points}});
  }
  return json;
}

}  // namespace

Table places_table(const Findings& findings) {
  Table table = {{"place", "in", "out", "inside"}};
  if (!std::ranges::all_of(findings.site.counts(), &fusion::PlaceCount::is_line)) {
    table[0].insert(table[0].end(), {"mean inside", "most inside", "mean dwell"});
  }
  for (size_t i = 0; const auto& [name, is_line, counts] : findings.site.counts()) {
    const Activity& total = findings.timeline.totals()[i++];
    std::vector row = {name, std::to_string(counts.in), std::to_string(counts.out)};
    if (!is_line)
      row.insert(row.end(),
                 {std::to_string(counts.inside), fmt::format("{:.1f}", total.mean_inside()),
                  std::to_string(total.most_inside)});
    if (total.visits() > 0) row.push_back(fmt::format("{:.1f} s", total.mean_dwell()));
    table.push_back(row);
    if (total.by_class.size() < 2) continue;
    for (const auto& [label, part] : total.by_class) {
      table.push_back({name + ": " + findings.setup.label(label), std::to_string(part.in),
                       std::to_string(part.out)});
    }
  }
  for (auto& row : table) row.resize(table[0].size(), "-");
  return table;
}

Table cameras_table(const Findings& findings) {
  Table table = {{"camera", "frames", "detections", "fused", "from peers only"}};
  for (size_t i = 0; const CameraLog& log : findings.logs) {
    table.push_back({findings.setup.cameras[i++].name, std::to_string(log.frames()),
                     std::to_string(log.detections()), std::to_string(log.boxes()),
                     std::to_string(log.boxes_from_peers())});
  }
  return table;
}

Table peers_table(const Findings& findings) {
  const std::vector<Camera>& cameras = findings.setup.cameras;
  Table table = {{"camera", "peer", "calibrated", "confidence", "overlap", "lag"}};
  for (size_t i = 0; i < cameras.size(); ++i) {
    for (const Link& link : links_of(findings.site, i)) {
      table.push_back({cameras[i].name, cameras[link.camera].name, "no", "-", "-", "-"});
      if (!link.calibrated()) continue;
      table.back()[2] = fmt::format("at {:.0f} s", link.since);
      table.back()[3] = fmt::format("{:.2f}", link.confidence);
      table.back()[4] = fmt::format("{:.0f}%", 100 * link.overlap);
      table.back()[5] = fmt::format("{:+.2f} s", link.lag_seconds);
    }
  }
  return table;
}

std::string summary_text(const Findings& findings) {
  std::string text = text_table(cameras_table(findings));
  for (const Table& table : {peers_table(findings), places_table(findings)}) {
    if (table.size() > 1) text += "\n" + text_table(table);
  }
  return text;
}

std::string summary_json(const Findings& findings, const std::vector<std::string>& problems) {
  Json cameras = Json::array(), places = Json::array();
  for (size_t i = 0; i < findings.logs.size(); ++i) cameras.push_back(camera_json(findings, i));
  for (size_t i = 0; i < findings.site.counts().size(); ++i)
    places.push_back(place_json(findings, i));
  return compact_json_text({{"generator", "Ocelli"},
                            {"seconds", rounded(findings.timeline.seconds(), 1000)},
                            {"every", findings.setup.every},
                            {"cameras", cameras},
                            {"places", places},
                            {"notes", findings.setup.notes},
                            {"problems", problems}}) +
         '\n';
}

std::string objects_json(const Setup& setup, int64_t number,
                         std::span<const fusion::SeenObject> objects) {
  Json list = Json::array();
  for (const fusion::SeenObject& object : objects) {
    const auto& [box, score, label] = object.detection;
    Json seen_by = Json::array();
    for (const uint16_t camera : object.cameras) seen_by.push_back(setup.cameras[camera].name);
    list.push_back(
        {{"id", object.id},
         {"class", label},
         {"score", rounded(score, 1e4)},
         {"box",
          {rounded(box.x1, 100), rounded(box.y1, 100), rounded(box.x2, 100), rounded(box.y2, 100)}},
         {"seen_by", seen_by},
         {"still", object.still},
         {"confirmed", object.confirmed}});
  }
  return compact_json_text({{"frame", number + 1}, {"objects", list}}) + '\n';
}

}  // namespace ocelli::counting
