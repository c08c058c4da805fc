// What the tests of whole fleets share.
#pragma once

#include <map>

#include "host/fleet/simulator/fleet.h"

namespace ocelli::simulator {

using Said = node::Notice::Kind;

inline Scenario yard(int cameras, double seconds = 60, double frame_rate = 5, int sites = 1) {
  Scenario scenario;
  scenario.seconds = seconds;
  scenario.scene =
      generate_sites({.seconds = seconds, .frame_rate = frame_rate, .cameras = cameras}, sites);
  return scenario;
}

// A fleet that keeps its nodes' notices, and their last reports without the lists.
struct LoggedFleet : Fleet {
  struct Entry {
    double seconds;
    size_t camera;
    node::Notice notice;
  };

  explicit LoggedFleet(Scenario planned) : Fleet(std::move(planned)) {
    on_notice = [this](size_t camera, const node::Notice& notice) {
      log.push_back({seconds(), camera, notice});
    };
    on_report = [this](size_t camera, size_t /*frame*/, const node::Report& report) {
      last[camera] = report;
    };
  }

  // The times at which a camera said that of a node.
  std::vector<double> times(size_t camera, Said kind, wire::NodeId about) const {
    std::vector<double> found;
    for (const Entry& entry : log) {
      if (entry.camera == camera && entry.notice.kind == kind && entry.notice.node == about) {
        found.push_back(entry.seconds);
      }
    }
    return found;
  }

  node::PeerReport peer(size_t camera, wire::NodeId id) {
    for (const node::PeerReport& known : last[camera].peers) {
      if (known.id == id) return known;
    }
    return {};
  }

  std::vector<Entry> log;
  std::map<size_t, node::Report> last;
};

}  // namespace ocelli::simulator
