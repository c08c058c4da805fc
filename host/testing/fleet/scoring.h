// Judges fused views against the truth of a scene, for tests and benchmarks.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "host/fleet/replay/scene.h"

namespace ocelli::fusion {

// A folder of MOTChallenge cameras, with their gt/gt.txt, as one class.
Scene read_scene(const std::filesystem::path& folder);

// AP@0.5 of one camera's frames from `first` on, as the mean over classes.
double average_precision(const Scene& scene, size_t camera,
                         std::span<const std::vector<Detection>> found, size_t first);

// The mean of that over cameras, on the second half. Without `views`, of the raw detections.
double mean_precision(const Scene& scene, std::span<const FusedView> views = {});

// On the second half, over confirmed objects that match a true one.
struct IdentityScore {
  double seconds_a_switch = 0;  // how long an object keeps its identity in a view, on average
  double agreement = 0;         // how often two cameras give an object the same identity
};
IdentityScore score_identities(const Scene& scene, std::span<const FusedView> views);

}  // namespace ocelli::fusion
