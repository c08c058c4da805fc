#include "host/eval/track_scores.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "host/eval/assignment.h"

namespace ocelli {
namespace {

constexpr double kMatchIou = 0.5, kRounding = 1e-9;
constexpr int kHotaSteps = 20;  // its thresholds are 1/20 to 19/20

using Overlaps = std::vector<WeightedPair>;  // a true id, a found id and their IoU
using IdPair = std::pair<int, int>;

// In double precision, so that an overlap of exactly a half is a match.
double overlap(const Box& a, const Box& b) {
  const double width = double{std::min(a.x2, b.x2)} - std::max(a.x1, b.x1);
  const double height = double{std::min(a.y2, b.y2)} - std::max(a.y1, b.y1);
  if (width <= 0 || height <= 0) return 0;
  const auto area = [](const Box& box) {
    return (double{box.x2} - box.x1) * (double{box.y2} - box.y1);
  };
  return width * height / (area(a) + area(b) - width * height);
}

Overlaps overlaps_of(const ScoredFrame& frame, double least) {
  Overlaps overlaps;
  for (const TrackBox& truth : frame.truth) {
    for (const TrackBox& found : frame.found) {
      const double iou = overlap(truth.box, found.box);
      if (iou > 0 && iou >= least - kRounding) overlaps.push_back({truth.id, found.id, iou});
    }
  }
  return overlaps;
}

template <typename Visit>
void for_each_frame(std::span<const TrackSequence> cameras, const Visit& visit) {
  for (const TrackSequence& camera : cameras) {
    for (const ScoredFrame& frame : camera) visit(frame);
  }
}

// The number of boxes of each identity.
struct Lengths {
  std::map<int, double> truth, found;

  double jaccard(IdPair ids, double shared) const {
    return shared / (truth.at(ids.first) + found.at(ids.second) - shared);
  }
};

// How many frames each pair of identities shares, with a contested box split among its claimants.
std::map<IdPair, double> shared_frames(std::span<const TrackSequence> cameras) {
  std::map<IdPair, double> shared;
  for_each_frame(cameras, [&](const ScoredFrame& frame) {
    const Overlaps overlaps = overlaps_of(frame, 0);
    std::map<int, double> of_truth, of_found;
    for (const auto& [truth, found, iou] : overlaps) of_truth[truth] += iou, of_found[found] += iou;
    for (const auto& [truth, found, iou] : overlaps) {
      shared[{truth, found}] += iou / (of_truth[truth] + of_found[found] - iou);
    }
  });
  return shared;
}

void add_hota(std::span<const TrackSequence> cameras, const Lengths& lengths, TrackScores& scores) {
  const std::map<IdPair, double> shared = shared_frames(cameras);
  std::map<IdPair, std::array<double, kHotaSteps>> hits;  // at each threshold
  for_each_frame(cameras, [&](const ScoredFrame& frame) {
    const Overlaps overlaps = overlaps_of(frame, 0);
    Overlaps weighted = overlaps;
    for (auto& [truth, found, weight] : weighted)
      weight *= lengths.jaccard({truth, found}, shared.at({truth, found}));
    for (const size_t i : heaviest_matching(weighted)) {
      const auto [truth, found, iou] = overlaps[i];
      auto& counts = hits[{truth, found}];
      for (int step = 1; step < kHotaSteps; ++step)
        counts[step] += iou >= 1.0 * step / kHotaSteps - kRounding;
    }
  });
  const auto boxes = static_cast<double>(scores.true_boxes + scores.found_boxes);
  for (int step = 1; step < kHotaSteps; ++step) {
    double matched = 0, associated = 0;
    for (const auto& [ids, counts] : hits) {
      matched += counts[step];
      associated += counts[step] * lengths.jaccard(ids, counts[step]);
    }
    if (matched == 0) continue;
    const double detection = matched / (boxes - matched), association = associated / matched;
    scores.detection_accuracy += detection / (kHotaSteps - 1);
    scores.association_accuracy += association / (kHotaSteps - 1);
    scores.hota += std::sqrt(detection * association) / (kHotaSteps - 1);
  }
}

void add_idf1(std::span<const TrackSequence> cameras, TrackScores& scores) {
  std::map<IdPair, double> together;
  for_each_frame(cameras, [&](const ScoredFrame& frame) {
    for (const WeightedPair& pair : overlaps_of(frame, kMatchIou))
      ++together[{pair.left, pair.right}];
  });
  std::vector<WeightedPair> pairs;
  pairs.reserve(together.size());
  for (const auto& [ids, frames] : together) pairs.push_back({ids.first, ids.second, frames});
  for (const size_t i : heaviest_matching(pairs)) {
    scores.idf1 +=
        2 * pairs[i].weight / static_cast<double>(scores.true_boxes + scores.found_boxes);
  }
}

void add_clear(std::span<const TrackSequence> cameras, TrackScores& scores) {
  constexpr double kContinuing = 1000;  // outweighs any overlap, so last frame's match is kept
  int64_t matched = 0;
  for (const TrackSequence& camera : cameras) {
    std::map<int, int> latest;  // the found id that each true one had when last matched
    std::set<IdPair> previous;
    for (const ScoredFrame& frame : camera) {
      if (frame.truth.empty() || frame.found.empty()) continue;
      Overlaps pairs = overlaps_of(frame, kMatchIou);
      for (auto& [truth, found, weight] : pairs)
        weight += kContinuing * previous.contains({truth, found});
      previous.clear();
      for (const size_t i : heaviest_matching(pairs)) {
        const auto [truth, found, weight] = pairs[i];
        int& last = latest.try_emplace(truth, found).first->second;
        scores.switches += std::exchange(last, found) != found;
        previous.insert({truth, found});
        ++matched;
      }
    }
  }
  scores.mota = static_cast<double>(2 * matched - scores.found_boxes - scores.switches) /
                static_cast<double>(std::max<int64_t>(scores.true_boxes, 1));
}

}  // namespace

TrackScores score_tracks(std::span<const TrackSequence> cameras) {
  TrackScores scores;
  Lengths lengths;
  for_each_frame(cameras, [&](const ScoredFrame& frame) {
    for (const TrackBox& truth : frame.truth) ++lengths.truth[truth.id], ++scores.true_boxes;
    for (const TrackBox& found : frame.found) ++lengths.found[found.id], ++scores.found_boxes;
  });
  scores.true_identities = std::ssize(lengths.truth);
  scores.found_identities = std::ssize(lengths.found);
  add_hota(cameras, lengths, scores);
  add_idf1(cameras, scores);
  add_clear(cameras, scores);
  return scores;
}

void separate_identities(std::span<TrackSequence> cameras) {
  for (const auto list : {&ScoredFrame::truth, &ScoredFrame::found}) {
    std::map<std::pair<const TrackSequence*, int>, int> ids;
    for (TrackSequence& camera : cameras) {
      for (ScoredFrame& frame : camera) {
        for (TrackBox& box : frame.*list)
          box.id = ids.try_emplace({&camera, box.id}, ids.size()).first->second;
      }
    }
  }
}

void renew_returning_identities(std::span<TrackSequence> cameras) {
  size_t frames = 0;
  for (const TrackSequence& camera : cameras) frames = std::max(frames, camera.size());
  std::map<int, int> previous;  // the new id of each that was in the last frame
  int next_id = 0;
  for (size_t frame = 0; frame < frames; ++frame) {
    std::map<int, int> present;
    for (TrackSequence& camera : cameras) {
      if (frame >= camera.size()) continue;
      for (TrackBox& truth : camera[frame].truth) {
        const int id = previous.try_emplace(truth.id, ++next_id).first->second;
        present[std::exchange(truth.id, id)] = id;
      }
    }
    previous = std::move(present);
  }
}

void drop_distracted(ScoredFrame& frame, std::span<const TrackBox> distractors) {
  ScoredFrame all = frame;
  all.truth.insert(all.truth.end(), distractors.begin(), distractors.end());
  for (int i = 0; TrackBox & truth : all.truth) truth.id = i++;
  const Overlaps pairs = overlaps_of(all, kMatchIou);
  for (const size_t i : heaviest_matching(pairs)) {
    if (pairs[i].left < std::ssize(frame.truth)) continue;
    std::erase_if(frame.found, [&](const TrackBox& found) { return found.id == pairs[i].right; });
  }
}

}  // namespace ocelli
