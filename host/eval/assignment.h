// The heaviest one-to-one matching between two sets, of which only a few pairs can be matched.
#pragma once

#include <span>
#include <vector>

namespace ocelli {

struct WeightedPair {
  int left = 0, right = 0;
  double weight = 0;  // above 0
};

// Returns the indices of the chosen pairs. No two of `pairs` may have the same two ends. The time
// depends on how the pairs hang together, and not on the size of the sets.
std::vector<size_t> heaviest_matching(std::span<const WeightedPair> pairs);

}  // namespace ocelli
