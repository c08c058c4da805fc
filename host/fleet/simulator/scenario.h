// What a simulation is of: the cameras' footage, their nodes, the network, and what goes wrong
// when.
#pragma once

#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "core/node/config.h"
#include "host/fleet/replay/scene.h"

namespace ocelli::simulator {

// Shares are of packets, and are drawn for each receiver.
struct NetworkFaults {
  double loss = 0;
  double broadcast_loss = 0;  // on top of `loss`
  double delay_ms = 2;
  double jitter_ms = 0;  // up to this much more, which also reorders
  double duplicates = 0;
  double corruption = 0;  // one bit flipped, or the end cut off
};

struct Event {
  enum class Kind : uint8_t {
    kOff,        // it then boots afresh, with only its storage
    kBlind,      // the camera gives no frames
    kPartition,  // these nodes can reach only each other
    kReboot,     // off, by default for a second
  };

  Kind kind = Kind::kOff;
  double at = 0, until = std::numeric_limits<double>::infinity();  // seconds
  std::vector<size_t> cameras;                                     // indices
};

struct Scenario {
  uint32_t seed = 1;
  double seconds = 60;  // footage repeats if it is shorter

  // One node for each recording. Truth may be empty for any of them.
  fusion::Scene scene;
  std::vector<wire::NodeId> ids;  // by default 1, 2, ...

  // For every node. Ids, names and the key are filled in.
  node::Config config;
  // If above 0, nodes skip footage to keep below this rate, each at a phase of its own.
  double frame_rate = 0;
  double infer_ms = 0;  // from exposure to detections

  double clock_start_seconds = 0;   // the earliest that a clock reads at first
  double clock_spread_seconds = 0;  // others read up to this much more
  double clock_drift_ppm = 0;       // each runs fast or slow by up to this much

  NetworkFaults network;
  std::vector<Event> events;

  wire::NodeId id(size_t camera) const { return ids.empty() ? camera + 1 : ids.at(camera); }
};

// docs/reference/simulate.md describes the file. Paths in it are relative to it.
Scenario read_scenario(const std::filesystem::path& file, std::optional<uint32_t> seed = {});

// `sites` scenes that have nothing to do with each other, as one, site after site.
fusion::Scene generate_sites(fusion::SceneOptions options, int sites);

}  // namespace ocelli::simulator
