// Judges fused views against the truth of a scene, for tests and benchmarks.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "host/fleet/replay/scene.h"

namespace ocelli::fusion {

// A folder of MOTChallenge cameras, with their gt/gt.txt, whose classes count from 1.
Scene read_scene(const std::filesystem::path& folder);

// AP@0.5 of one camera's frames from `first` on, as the mean over classes.
double average_precision(const Scene& scene, size_t camera,
                         std::span<const std::vector<Detection>> found, size_t first);

// The mean of that over cameras, on the second half. Without `views`, of the raw detections.
double mean_precision(const Scene& scene, std::span<const FusedView> views = {});

// Of the rows that score over 0.25, at an IoU of 0.5. A true object that no camera has labelled for
// a frame comes back as a new one.
struct IdentityScore {
  double f1 = 0;       // Ristani et al.'s IDF1
  double ceiling = 0;  // the F1 of the same boxes, which perfect identities would reach
  int identities = 0, switches = 0;
  double switch_rate = 0;  // for each true box
  double agreement = 0;    // how often two cameras give an object the same identity
};
// From frame `first` on, with one matching over all cameras if `shared`, or else one for each.
IdentityScore score_identities(const Scene& scene, std::span<const FusedView> views, size_t first,
                               bool shared = true);

// A true passage is a foot that goes from 5 pixels on one side of the line to 5 on the other.
Counts true_passages(const Scene& scene, const Place& line);

}  // namespace ocelli::fusion
