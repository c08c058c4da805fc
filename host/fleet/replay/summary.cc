#include "host/fleet/replay/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/base/json.h"
#include "host/base/text.h"
#include "host/report/html.h"

namespace ocelli::fusion {
namespace {

std::string dump(const Json& json) { return compact_json_text(json) + '\n'; }

double rounded(double value, double steps) { return std::round(value * steps) / steps; }

struct Totals {
  int64_t detections = 0, boxes = 0, from_peers = 0;
};

Totals totals_of(size_t camera, const Recording& recording, const FusedView& view) {
  Totals totals;
  for (const auto& frame : recording.frames) totals.detections += std::ssize(frame);
  for (const auto& frame : view.frames) {
    totals.boxes += std::ssize(frame);
    totals.from_peers += std::ranges::count_if(frame, [&](const SeenObject& object) {
      return !object.cameras.empty() && std::ranges::count(object.cameras, camera) == 0;
    });
  }
  return totals;
}

struct Link : Peer {
  float overlap = 0;
  double since = 0;

  bool calibrated() const { return state == PeerState::kCalibrated; }
};

std::vector<Link> links_of(const FusedView& view) {
  std::vector<Link> links;
  for (int slot = 0; view.fuser && slot < kMaxPeers; ++slot) {
    Link link = {view.fuser->peer(slot), view.fuser->overlap(slot)};
    if (link.state == PeerState::kAbsent) continue;
    for (const CalibrationEvent& event : view.events) {
      if (event.peer == link.camera) link.since = event.seconds;
    }
    links.push_back(link);
  }
  std::ranges::sort(links, {}, &Link::camera);
  return links;
}

}  // namespace

std::string summary_text(std::span<const Recording> recordings, std::span<const FusedView> views,
                         std::span<const PlaceCount> counts) {
  Table cameras = {{"camera", "frames", "detections", "fused", "from peers only"}};
  Table pairs = {{"camera", "peer", "calibrated", "confidence", "overlap", "lag"}};
  for (size_t i = 0; i < views.size(); ++i) {
    const std::string name = printable(recordings[i].name);
    const Totals totals = totals_of(i, recordings[i], views[i]);
    cameras.push_back({name, std::to_string(views[i].frames.size()),
                       std::to_string(totals.detections), std::to_string(totals.boxes),
                       std::to_string(totals.from_peers)});
    for (const Link& link : links_of(views[i])) {
      pairs.push_back({name, printable(recordings[link.camera].name), "no", "-", "-", "-"});
      if (!link.calibrated()) continue;
      pairs.back()[2] = fmt::format("at {:.0f} s", link.since);
      pairs.back()[3] = fmt::format("{:.2f}", link.confidence);
      pairs.back()[4] = fmt::format("{:.0f}%", 100 * link.overlap);
      pairs.back()[5] = fmt::format("{:+.2f} s", link.lag_seconds);
    }
  }
  Table places = {{"place", "in", "out", "inside"}};
  for (const auto& [name, is_line, count] : counts) {
    places.push_back({printable(name), std::to_string(count.in), std::to_string(count.out),
                      is_line ? "-" : std::to_string(count.inside)});
  }
  std::string text = text_table(cameras);
  for (const Table* table : {&pairs, &places}) {
    if (table->size() > 1) text += "\n" + text_table(*table);
  }
  return text;
}

std::string summary_json(std::span<const Recording> recordings, std::span<const FusedView> views,
                         std::span<const PlaceCount> counts) {
  Json cameras = Json::array(), places = Json::array();
  for (size_t i = 0; i < views.size(); ++i) {
    Json peers = Json::array(), events = Json::array();
    for (const Link& link : links_of(views[i])) {
      peers.push_back({{"name", recordings[link.camera].name},
                       {"calibrated", link.calibrated()},
                       {"confidence", rounded(link.confidence, 100)}});
      if (!link.calibrated()) continue;
      peers.back().update({{"overlap", rounded(link.overlap, 100)},
                           {"lag_seconds", rounded(link.lag_seconds, 1000)},
                           {"homography", link.to_my_pixels.m}});
    }
    for (const auto& [peer, seconds, calibrated] : views[i].events) {
      events.push_back({{"seconds", rounded(seconds, 1000)},
                        {"peer", recordings[peer].name},
                        {"calibrated", calibrated}});
    }
    const Totals totals = totals_of(i, recordings[i], views[i]);
    cameras.push_back({{"name", recordings[i].name},
                       {"frames", views[i].frames.size()},
                       {"detections", totals.detections},
                       {"fused", totals.boxes},
                       {"from_peers", totals.from_peers},
                       {"peers", peers},
                       {"events", events}});
  }
  for (const auto& [name, is_line, count] : counts) {
    places.push_back({{"name", name}, {"in", count.in}, {"out", count.out}});
    if (!is_line) places.back()["inside"] = count.inside;
  }
  return dump({{"cameras", cameras}, {"places", places}});
}

std::string objects_json(std::span<const Recording> recordings, const FusedView& view) {
  std::string text;
  for (size_t frame = 0; frame < view.frames.size(); ++frame) {
    Json objects = Json::array();
    for (const SeenObject& object : view.frames[frame]) {
      const auto& [box, score, label] = object.detection;
      Json seen_by = Json::array();
      for (const uint16_t camera : object.cameras) seen_by.push_back(recordings[camera].name);
      objects.push_back({{"id", object.id},
                         {"class", label},
                         {"score", rounded(score, 1e4)},
                         {"box",
                          {rounded(box.x1, 100), rounded(box.y1, 100), rounded(box.x2, 100),
                           rounded(box.y2, 100)}},
                         {"seen_by", seen_by},
                         {"still", object.still},
                         {"confirmed", object.confirmed}});
    }
    text += dump({{"frame", frame + 1}, {"objects", objects}});
  }
  return text;
}

}  // namespace ocelli::fusion
