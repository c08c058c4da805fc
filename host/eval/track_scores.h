// How well tracks follow the true objects: HOTA (Luiten et al., 2021), IDF1 (Ristani et al., 2016)
// and CLEAR MOT (Bernardin and Stiefelhagen, 2008). bench/check_tracks.py holds them to TrackEval.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/vision/detection.h"

namespace ocelli {

struct TrackBox {
  int id = 0;  // unique in its list
  Box box;
};

struct ScoredFrame {
  std::vector<TrackBox> truth, found;
};

// One camera's frames, in order.
using TrackSequence = std::vector<ScoredFrame>;

struct TrackScores {
  double hota = 0, detection_accuracy = 0, association_accuracy = 0;  // means over IoU 0.05 to 0.95
  double idf1 = 0, mota = 0;                                          // at IoU 0.5
  int64_t switches = 0;                                               // within each camera
  int64_t true_boxes = 0, found_boxes = 0, true_identities = 0, found_identities = 0;
};

// An id stands for the same object in every camera, so HOTA and IDF1 take one matching of
// identities over all of them.
TrackScores score_tracks(std::span<const TrackSequence> cameras);

// For cameras of unrelated scenes: gives each its own ids.
void separate_identities(std::span<TrackSequence> cameras);

// Gives a true object a new id when it returns after a frame in which no camera has it.
void renew_returning_identities(std::span<TrackSequence> cameras);

// Removes from `found` the boxes that match one of `distractors` better than any of `truth`.
void drop_distracted(ScoredFrame& frame, std::span<const TrackBox> distractors);

}  // namespace ocelli
