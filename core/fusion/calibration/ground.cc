#include "core/fusion/calibration/ground.h"

namespace ocelli::fusion {
namespace {

constexpr float kFocalLength = 0.95F;  // of a typical lens: 55 degrees across

template <typename Visit>
void for_each_keypoint(const Snapshots& snapshots, Span<const Keypoint> Snapshot::*side, int kind,
                       const Visit& visit) {
  for (int i = 0; i < snapshots.size(); ++i) {
    const Snapshot snapshot = snapshots[i];
    for (const Keypoint& point : snapshot.*side) {
      if (point.kind() == kind) visit(point.foot(), point.height());
    }
  }
}

}  // namespace

Homography ground_plan(const Snapshots& snapshots, Span<const Keypoint> Snapshot::*side, int kind) {
  Point centre;
  float mean = 0, count = 0;
  for_each_keypoint(snapshots, side, kind, [&](Point foot, float height) {
    centre = centre + foot;
    mean += height;
    ++count;
  });
  if (count == 0) return {};
  centre = 1 / count * centre;
  mean /= count;

  // height = a dx + b dy + c, by least squares with Cauchy weights on the relative error.
  float plane[1][3] = {{0, 0, mean}};
  float &a = plane[0][0], &b = plane[0][1], &c = plane[0][2];
  for (const float tolerance : {1.0F, 0.2F, 0.1F}) {
    Regression<3, 1> regression;
    for_each_keypoint(snapshots, side, kind, [&](Point foot, float height) {
      const Point d = foot - centre;
      const float expected = std::max(a * d.x + b * d.y + c, 0.3F * mean);
      regression.add({d.x, d.y, 1}, {height},
                     1 / (square(expected) + square((height - expected) / tolerance)));
    });
    regression.solve({10.0F, 0.02F, 0}, plane);  // cameras are seldom rolled far
  }
  c = std::max(c, 0.3F * mean);
  b = std::max(b, 0.0F);

  // Across is x / height. Along is the distance from the camera, focal length / height, for a level
  // camera, and y / height for one that looks straight down.
  const float slope = kFocalLength * b / c, stretch = root(1 + square(slope));
  const float skew = kFocalLength * a / c * slope / stretch;
  return {{1, 0, 0, skew, stretch, -skew * centre.x - stretch * centre.y, a, b,
           c - a * centre.x - b * centre.y}};
}

int commonest_kind(const Snapshots& snapshots) {
  int shared[Keypoint::kKinds] = {};
  for (int i = 0; i < snapshots.size(); ++i) {
    uint8_t unpaired[Keypoint::kKinds] = {};
    for (const Keypoint& point : snapshots[i].own) ++unpaired[point.kind()];
    for (const Keypoint& point : snapshots[i].peer) {
      if (unpaired[point.kind()] == 0) continue;
      --unpaired[point.kind()];
      // A slim object's foot is the same point from every side, so it counts for more.
      shared[point.kind()] += point.foot_box().bulk() > 0 ? 1 : 3;
    }
  }
  return static_cast<int>(std::max_element(shared, shared + Keypoint::kKinds) - shared);
}

}  // namespace ocelli::fusion
