#include "host/train/federation/average.h"

#include <algorithm>
#include <cmath>

namespace ocelli::federation {

Weights average(std::span<const Update> updates) {
  const int newest = std::ranges::max_element(updates, {}, &Update::round)->round;
  const auto amount = [&](const Update& update) {
    return update.images / (1.0 + newest - update.round);
  };
  double total = 0;
  for (const Update& update : updates) total += amount(update);
  const Weights& origin = updates[0].weights;
  Weights mean = origin;
  for (const Update& update : updates.subspan(1)) {
    const auto share = static_cast<float>(amount(update) / total);
    for (size_t i = 0; i < mean.size(); ++i) mean[i] += share * (update.weights[i] - origin[i]);
  }
  return mean;
}

Weights extrapolate(const Handshake& handshake, const Weights& mean, const Weights& previous,
                    float momentum) {
  Weights result = mean;
  for (int64_t i = 0; i < handshake.parameters; ++i)
    result[i] += momentum * (mean[i] - previous[i]);
  return result;
}

float agreement(const Handshake& handshake, const Weights& start, const Weights& a,
                const Weights& b) {
  double both = 0, first = 0, second = 0;
  for (int64_t i = 0; i < handshake.filters; ++i) {
    const double x = a[i] - start[i], y = b[i] - start[i];
    both += x * y;
    first += x * x;
    second += y * y;
  }
  return first * second > 0 ? both / std::sqrt(first * second) : 0;
}

}  // namespace ocelli::federation
