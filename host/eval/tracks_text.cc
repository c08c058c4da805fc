// The part of tracks.h that puts an evaluation into words.
#include <fmt/format.h>

#include "host/base/json.h"
#include "host/base/text.h"
#include "host/eval/tracks.h"
#include "host/report/html.h"

namespace ocelli {
namespace {

std::vector<std::string> row_of(const std::string& name, const TrackScores& s) {
  std::vector<std::string> row = {name};
  for (const double share : {s.hota, s.detection_accuracy, s.association_accuracy, s.idf1, s.mota})
    row.push_back(fmt::format("{:.3f}", share));
  for (const int64_t count : {s.switches, s.found_identities, s.true_identities})
    row.push_back(std::to_string(count));
  return row;
}

Json json_of(const TrackScores& s) {
  return {{"hota", s.hota},
          {"deta", s.detection_accuracy},
          {"assa", s.association_accuracy},
          {"idf1", s.idf1},
          {"mota", s.mota},
          {"switches", s.switches},
          {"identities", s.found_identities},
          {"true_identities", s.true_identities},
          {"boxes", s.found_boxes},
          {"true_boxes", s.true_boxes}};
}

}  // namespace

std::string to_text(const TrackEvaluation& evaluation) {
  Table cameras = {
      {"camera", "HOTA", "DetA", "AssA", "IDF1", "MOTA", "switches", "identities", "true"}};
  for (const auto& [name, scores] : evaluation.cameras) cameras.push_back(row_of(name, scores));
  if (evaluation.cameras.size() > 1) cameras.push_back(row_of("all", evaluation.all));
  std::string text = text_table(cameras);

  Table lines = {{"line", "in", "true", "out", "true"}};
  for (const auto& [camera, name, truth, found] : evaluation.lines) {
    lines.push_back({name, std::to_string(found.in), std::to_string(truth.in),
                     std::to_string(found.out), std::to_string(truth.out)});
  }
  if (lines.size() > 1) text += "\n" + text_table(lines);
  if (const std::optional<double> error = evaluation.count_error()) {
    text += fmt::format("\nCount error {:.1f}%: {} miscounts of {} passages\n", 100 * *error,
                        evaluation.miscounts(), evaluation.passages());
  }
  if (evaluation.unlabelled.empty()) return text;
  return text +
         printable(fmt::format("Not scored, for want of labels: {}",
                               fmt::join(evaluation.unlabelled, ", "))) +
         '\n';
}

std::string to_json(const TrackEvaluation& evaluation) {
  const std::optional<double> error = evaluation.count_error();
  Json json = json_of(evaluation.all);
  json.update({{"count_error", error ? Json(*error) : Json()},
               {"miscounts", evaluation.miscounts()},
               {"passages", evaluation.passages()},
               {"lines", Json::array()},
               {"unlabelled", evaluation.unlabelled}});
  for (const auto& [camera, name, truth, found] : evaluation.lines) {
    json["lines"].push_back({{"camera", camera},
                             {"name", name},
                             {"in", found.in},
                             {"out", found.out},
                             {"true_in", truth.in},
                             {"true_out", truth.out}});
  }
  for (const auto& [name, scores] : evaluation.cameras) json["cameras"][name] = json_of(scores);
  return compact_json_text(json) + '\n';
}

}  // namespace ocelli
