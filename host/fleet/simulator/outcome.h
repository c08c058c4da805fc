// Runs a scenario to its end, and says how each node fared.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/node/report.h"
#include "host/fleet/simulator/scenario.h"

namespace ocelli::simulator {

struct NodeOutcome {
  wire::NodeId id = 0;
  std::string name;
  int64_t frames = 0;
  int64_t unicast_bytes = 0, broadcast_bytes = 0;  // sent
  node::Counters counters;                         // of all its boots
  uint32_t ram_bytes = 0;
  std::vector<wire::NodeId> calibrated;  // at the end

  // AP@0.5 with all classes as one, if the truth is known. It is over the frames that the node took
  // in the second half of the footage, or of the run if that is shorter.
  std::optional<double> ap_alone, ap_fused;
};

struct LoggedNotice {
  double seconds = 0;
  wire::NodeId from = 0;
  node::Notice notice;
};

struct Outcome {
  static constexpr size_t kMaxNotices = 10'000;

  double seconds = 0;
  std::vector<NodeOutcome> nodes;
  std::optional<double> ap_alone, ap_fused;  // means
  std::vector<LoggedNotice> notices;         // the first ones; a node's repeated problems only once
};

// `on_second` is for progress.
Outcome simulate(Scenario scenario, const std::function<void()>& on_second = {});

// Without `all_notices`, the text has only the problems.
std::string to_text(const Outcome& outcome, bool all_notices);
std::string to_json(const Outcome& outcome);

}  // namespace ocelli::simulator
