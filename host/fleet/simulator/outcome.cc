#include "host/fleet/simulator/outcome.h"

#include "host/eval/metrics.h"
#include "host/fleet/simulator/fleet.h"

namespace ocelli::simulator {
namespace {

// The frames of one camera that are scored.
struct Exam {
  Dataset truth{.labels = {"object"}, .samples = {}};
  std::vector<std::vector<Detection>> alone, fused;

  void add(const std::vector<fusion::TrueObject>& objects, const node::Report& report) {
    Sample& sample = truth.samples.emplace_back();
    for (const fusion::TrueObject& object : objects)
      sample.objects.push_back({object.detection.box});
    alone.emplace_back();
    for (const Detection& own : report.own) alone.back().push_back({own.box, own.score});
    fused.emplace_back();
    for (const fusion::FusedObject& object : report.candidates) {
      fused.back().push_back({object.detection.box, object.detection.score});
    }
  }
};

bool is_scored(const Scenario& scenario, size_t camera, size_t frame) {
  if (camera >= scenario.scene.truth.size()) return false;
  const double in_run = scenario.seconds * scenario.scene.recordings[camera].frame_rate;
  const size_t end = std::min<size_t>(scenario.scene.truth[camera].size(), std::llround(in_run));
  return frame >= end / 2 && frame < end;
}

// `last` is from the node's report before, and a boot starts again from 0.
void take(const node::Report& report, node::Counters& last, NodeOutcome& outcome) {
  using node::Counters;
  if (report.number == 0) last = {};
  for (const auto field :
       {&Counters::sent, &Counters::accepted, &Counters::hellos, &Counters::ignored,
        &Counters::malformed, &Counters::forged, &Counters::replayed}) {
    outcome.counters.*field += report.counters.*field - last.*field;
  }
  last = report.counters;
  ++outcome.frames;
  outcome.ram_bytes = report.metrics.ram_bytes;
  outcome.calibrated.clear();
  for (const node::PeerReport& peer : report.peers) {
    if (peer.calibrated) outcome.calibrated.push_back(peer.id);
  }
  std::ranges::sort(outcome.calibrated);
}

void grade(const std::vector<Exam>& exams, Outcome& outcome) {
  const auto graded =
      std::ranges::count_if(exams, [](const Exam& exam) { return !exam.alone.empty(); });
  for (size_t i = 0; i < exams.size(); ++i) {
    if (exams[i].alone.empty()) continue;
    const double alone = score(exams[i].truth, exams[i].alone).ap;
    const double fused = score(exams[i].truth, exams[i].fused).ap;
    outcome.nodes[i].ap_alone = alone;
    outcome.nodes[i].ap_fused = fused;
    outcome.ap_alone = outcome.ap_alone.value_or(0) + alone / graded;
    outcome.ap_fused = outcome.ap_fused.value_or(0) + fused / graded;
  }
}

}  // namespace

Outcome simulate(Scenario scenario, const std::function<void()>& on_second) {
  const size_t count = scenario.scene.recordings.size();
  Outcome outcome;
  outcome.seconds = scenario.seconds;
  outcome.nodes.resize(count);
  for (size_t i = 0; i < count; ++i) {
    outcome.nodes[i].id = scenario.id(i);
    outcome.nodes[i].name = scenario.scene.recordings[i].name;
  }
  std::vector<Exam> exams(count);
  std::vector<node::Counters> counters(count);
  std::set<std::tuple<size_t, node::Notice::Kind, wire::NodeId>> problems;

  Fleet fleet(std::move(scenario));
  fleet.on_report = [&](size_t camera, size_t frame, const node::Report& report) {
    take(report, counters[camera], outcome.nodes[camera]);
    if (is_scored(fleet.scenario(), camera, frame)) {
      exams[camera].add(fleet.scenario().scene.truth[camera][frame], report);
    }
  };
  fleet.on_notice = [&](size_t camera, const node::Notice& notice) {
    const bool kept = notice.is_problem()
                          ? problems.emplace(camera, notice.kind, notice.node).second
                          : outcome.notices.size() < Outcome::kMaxNotices;
    if (kept) outcome.notices.push_back({fleet.seconds(), outcome.nodes[camera].id, notice});
  };
  fleet.on_transmit = [&](node::Address from, node::Address to, wire::Bytes bytes) {
    NodeOutcome& sender = outcome.nodes[from];
    (to == node::kEveryone ? sender.broadcast_bytes : sender.unicast_bytes) += bytes.size();
  };
  while (fleet.seconds() < outcome.seconds - 1e-6) {
    fleet.run_until(std::min(fleet.seconds() + 1, outcome.seconds));
    if (on_second) on_second();
  }
  grade(exams, outcome);
  return outcome;
}

}  // namespace ocelli::simulator
