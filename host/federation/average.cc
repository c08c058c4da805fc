#include "host/federation/average.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ocelli::federation {
namespace {

// The rest goes by images, as a site without the class still shows what the class is not.
constexpr double kByObjects = 0.8;

// All zeros if `amount` is 0 for every update.
template <typename Amount>
std::vector<double> shares_of(std::span<const Update> updates, Amount amount) {
  const int newest = std::ranges::max_element(updates, {}, &Update::round)->round;
  std::vector<double> shares;
  for (const Update& update : updates) {
    shares.push_back(amount(update.holdings) / (1.0 + newest - update.round));
  }
  const double total = std::reduce(shares.begin(), shares.end());
  for (double& share : shares) share = total > 0 ? share / total : 0;
  return shares;
}

void blend(std::span<const Update> updates, std::span<const double> shares, int64_t first,
           int64_t count, Weights& mean) {
  const float* origin = &updates[0].weights[first];
  float* result = &mean[first];
  std::copy_n(origin, count, result);
  for (size_t peer = 1; peer < updates.size(); ++peer) {
    const auto share = static_cast<float>(shares[peer]);
    const float* values = &updates[peer].weights[first];
    for (int64_t i = 0; i < count; ++i) result[i] += share * (values[i] - origin[i]);
  }
}

}  // namespace

Weights average(const Terms& terms, std::span<const Update> updates, bool by_class) {
  Weights mean(terms.size);
  const std::vector<double> by_images =
      shares_of(updates, [](const Holdings& holdings) { return holdings.images; });
  blend(updates, by_images, 0, terms.size, mean);
  if (!by_class) return mean;
  for (const ClassSpan& span : terms.class_spans) {
    std::vector<double> shares =
        shares_of(updates, [&](const Holdings& holdings) { return holdings.objects[span.label]; });
    if (std::ranges::max(shares) == 0) continue;
    for (size_t i = 0; i < shares.size(); ++i)
      shares[i] = std::lerp(by_images[i], shares[i], kByObjects);
    blend(updates, shares, span.first, span.count, mean);
  }
  return mean;
}

Weights extrapolate(const Terms& terms, const Weights& mean, const Weights& previous,
                    float momentum) {
  Weights result = mean;
  for (int64_t i = 0; i < terms.parameters; ++i) result[i] += momentum * (mean[i] - previous[i]);
  return result;
}

float agreement(const Terms& terms, const Weights& start, const Weights& a, const Weights& b) {
  double both = 0, first = 0, second = 0;
  for (int64_t i = 0; i < terms.filters; ++i) {
    const double x = a[i] - start[i], y = b[i] - start[i];
    both += x * y;
    first += x * x;
    second += y * y;
  }
  return first * second > 0 ? both / std::sqrt(first * second) : 0;
}

}  // namespace ocelli::federation
