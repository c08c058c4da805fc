// The ground plane from a peer's view to mine, with its uncertainty.
//
// A box's height is inversely proportional to its distance, so one matrix M carries both position
// and size: my (x, y, 1) / height is M times the peer's. That fixes the homography's scale, and
// makes every matched pair of boxes give three equations. They feed an extended Kalman filter on
// the nine entries, in information form.
#pragma once

#include "core/fusion/calibration/snapshots.h"

namespace ocelli::fusion {

struct Mapping {
  Homography matrix;
  Symmetric<9> information;
  float spread = 1;  // the variance of matches, over that of a typical detector

  // Takes `guess` as a starting point, and is sure of nothing.
  static Mapping around(const Homography& guess);
};

// A peer's box in my view.
struct Projection {
  Point source;      // the foot in the peer's view
  FootBox foot_box;  // with the peer's shape
  Matrix2 jitter;    // the peer's detector noise, seen from here
  Matrix2 doubt;     // the covariance of the foot that comes of the mapping's uncertainty

  // Whether the mapping knows where the box goes, to within a third of its size.
  bool certain() const { return doubt.xx + doubt.yy < square(0.3F * foot_box.size()); }
  // Whether it is certain, and at least partly in the frame.
  bool lands_in(const ImagePlane& plane) const {
    return certain() && overlap_area(foot_box.box(), plane.bounds()) > 0;
  }
  // The covariance of the difference from my own box of the object, were the mapping known.
  Matrix2 noise() const { return jitter + foot_box.jitter() + foot_box.misfit(); }
};

// A mapping, ready to apply.
class Projector {
 public:
  explicit Projector(const Mapping& mapping);

  // False if the box lies behind me, or far outside any frame.
  bool project(const FootBox& peer, Projection& projection) const;

 private:
  Homography matrix_;
  float covariance_[6][6];  // by pair of rows of M, then by monomial of (x, y, 1)
};

// Where my own box of a projected object should be.
class Gate {
 public:
  static constexpr float kLimit = 9;  // three standard deviations, squared

  Gate(const Projection& projection, int kind, const Matrix2& covariance);

  // The squared Mahalanobis distance; at least kLimit for a keypoint that cannot be the object.
  float distance(const Keypoint& point) const {
    const float d = precision_.form(point.foot() - centre_);
    if (!(d < kLimit) || point.kind() != kind_) return kLimit;
    return point.height() > shortest_ && point.height() < tallest_ ? d : kLimit;
  }
  float area() const { return 3.14159F * kLimit / root(precision_.determinant()); }

  struct Match {
    const Keypoint* point = nullptr;  // the nearest
    float distance = kLimit;
    float density = 0;  // the sum of exp(-distance / 2) over all in the gate

    // The probability that `keypoint` is the object.
    float belief() const { return fast_exponential(-distance / 2) / (density + 0.05F); }
  };
  Match match(Span<const Keypoint> own) const;

 private:
  Point centre_;
  Matrix2 precision_;
  float shortest_, tallest_;
  int kind_;
};

// One Gauss-Newton step of a mapping, from matched boxes.
class Refinement {
 public:
  explicit Refinement(Mapping& mapping) : mapping_(mapping) {}

  void add(const Projection& projection, const FootBox& own, float weight);
  void apply();

 private:
  Mapping& mapping_;
  float gradient_[9] = {};
};

// Fits a mapping to the snapshots, from a guess that is right to about half a box.
Mapping fit_mapping(const Homography& guess, const Snapshots& snapshots);

// The mapping through four points on the ground. False if no view of a plane gives them.
bool mapping_through(const Point (&peer)[4], const Point (&own)[4], Mapping& mapping);

}  // namespace ocelli::fusion
