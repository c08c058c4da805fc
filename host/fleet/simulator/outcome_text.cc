#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/json.h"
#include "host/fleet/simulator/outcome.h"
#include "host/report/html.h"

namespace ocelli::simulator {
namespace {

std::string text_of(const node::Notice& notice) {
  return fmt::format("node {} {}{}", notice.node, notice.text(), notice.cause);
}

std::string text_of(std::optional<double> ap) { return ap ? fmt::format("{:.3f}", *ap) : "-"; }

Json json_of(std::optional<double> ap) { return ap ? Json(*ap) : Json(); }

}  // namespace

std::string to_text(const Outcome& outcome, bool all_notices) {
  std::string text;
  for (const auto& [seconds, from, notice] : outcome.notices) {
    if (!all_notices && !notice.is_problem()) continue;
    text += fmt::format("{:9.2f} s  node {} says: {}\n", seconds, from, text_of(notice));
  }
  if (!text.empty()) text += '\n';

  Table table = {{"node", "frames", "AP alone", "AP fused", "calibrated with", "unicast B/s",
                  "broadcast B/s", "accepted", "refused"}};
  for (const NodeOutcome& node : outcome.nodes) {
    const node::Counters& counters = node.counters;
    table.push_back(
        {fmt::format("{} {}", node.id, node.name), fmt::to_string(node.frames),
         text_of(node.ap_alone), text_of(node.ap_fused),
         node.calibrated.empty() ? "-" : fmt::format("{}", fmt::join(node.calibrated, " ")),
         fmt::format("{:.0f}", node.unicast_bytes / outcome.seconds),
         fmt::format("{:.0f}", node.broadcast_bytes / outcome.seconds),
         fmt::to_string(counters.accepted),
         fmt::to_string(counters.malformed + counters.forged + counters.replayed)});
  }
  text += text_table(table);
  text += fmt::format("\n{:.0f} simulated seconds.", outcome.seconds);
  if (outcome.ap_fused) {
    text += fmt::format(" Mean AP is {} alone and {} fused.", text_of(outcome.ap_alone),
                        text_of(outcome.ap_fused));
  }
  return text + '\n';
}

std::string to_json(const Outcome& outcome) {
  Json nodes = Json::array(), notices = Json::array();
  for (const NodeOutcome& node : outcome.nodes) {
    const node::Counters& c = node.counters;
    nodes.push_back({{"id", node.id},
                     {"name", node.name},
                     {"frames", node.frames},
                     {"ap_alone", json_of(node.ap_alone)},
                     {"ap_fused", json_of(node.ap_fused)},
                     {"calibrated", node.calibrated},
                     {"ram_bytes", node.ram_bytes},
                     {"unicast_bytes", node.unicast_bytes},
                     {"broadcast_bytes", node.broadcast_bytes},
                     {"packets",
                      {{"sent", c.sent},
                       {"accepted", c.accepted},
                       {"hellos", c.hellos},
                       {"ignored", c.ignored},
                       {"malformed", c.malformed},
                       {"forged", c.forged},
                       {"replayed", c.replayed}}}});
  }
  for (const auto& [seconds, from, notice] : outcome.notices) {
    notices.push_back({{"seconds", seconds},
                       {"node", from},
                       {"about", notice.node},
                       {"problem", notice.is_problem()},
                       {"text", text_of(notice)}});
  }
  const Json all = {{"seconds", outcome.seconds},
                    {"ap_alone", json_of(outcome.ap_alone)},
                    {"ap_fused", json_of(outcome.ap_fused)},
                    {"nodes", nodes},
                    {"notices", notices}};
  return compact_json_text(all) + '\n';
}

}  // namespace ocelli::simulator
