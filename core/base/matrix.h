// Linear algebra on small, fixed sizes.
#pragma once

#include "core/base/arithmetic.h"

namespace ocelli {

struct Point {
  float x = 0, y = 0;
};

constexpr Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
constexpr Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
constexpr Point operator*(float k, Point a) { return {k * a.x, k * a.y}; }
constexpr float dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }
constexpr float cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }

struct Matrix2 {
  float xx = 0, xy = 0, yx = 0, yy = 0;

  static constexpr Matrix2 diagonal(float x, float y) { return {x, 0, 0, y}; }
  constexpr Matrix2 transposed() const { return {xx, yx, xy, yy}; }
  constexpr float determinant() const { return xx * yy - xy * yx; }
  constexpr Matrix2 inverse() const {
    const float k = 1 / determinant();
    return {k * yy, -k * xy, -k * yx, k * xx};
  }
  // v' M v. With an inverse covariance, the square of the Mahalanobis distance.
  constexpr float form(Point v) const {
    return v.x * (xx * v.x + (xy + yx) * v.y) + yy * v.y * v.y;
  }
};

constexpr Matrix2 operator+(const Matrix2& a, const Matrix2& b) {
  return {a.xx + b.xx, a.xy + b.xy, a.yx + b.yx, a.yy + b.yy};
}
constexpr Matrix2 operator-(const Matrix2& a, const Matrix2& b) {
  return {a.xx - b.xx, a.xy - b.xy, a.yx - b.yx, a.yy - b.yy};
}
constexpr Matrix2 operator*(float k, const Matrix2& a) {
  return {k * a.xx, k * a.xy, k * a.yx, k * a.yy};
}
constexpr Point operator*(const Matrix2& a, Point v) {
  return {a.xx * v.x + a.xy * v.y, a.yx * v.x + a.yy * v.y};
}
constexpr Matrix2 operator*(const Matrix2& a, const Matrix2& b) {
  return {a.xx * b.xx + a.xy * b.yx, a.xx * b.xy + a.xy * b.yy, a.yx * b.xx + a.yy * b.yx,
          a.yx * b.xy + a.yy * b.yy};
}

// A map of the plane in homogeneous coordinates, by rows.
struct Homography {
  float m[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};

  constexpr float row(int i, Point p) const {
    return m[3 * i] * p.x + m[3 * i + 1] * p.y + m[3 * i + 2];
  }
  // Positive for points in front of the camera.
  constexpr float depth(Point p) const { return row(2, p); }
  constexpr Point operator()(Point p) const { return 1 / depth(p) * Point{row(0, p), row(1, p)}; }

  Matrix2 jacobian(Point p) const;
  // The true inverse, not a multiple of it: the scale carries the ratio of box sizes.
  Homography inverse() const;
};

Homography operator*(const Homography& a, const Homography& b);

// The lower triangle of a symmetric matrix, by rows.
template <int N>
struct Symmetric {
  float values[N * (N + 1) / 2] = {};

  constexpr float& at(int row, int column) { return values[row * (row + 1) / 2 + column]; }
  constexpr float at(int row, int column) const { return values[row * (row + 1) / 2 + column]; }

  constexpr void add_outer(const float (&v)[N], float weight) {
    for (int i = 0; i < N; ++i) {
      for (int j = 0; j <= i; ++j) at(i, j) += weight * v[i] * v[j];
    }
  }
  constexpr void add_diagonal(float value) {
    for (int i = 0; i < N; ++i) at(i, i) += value;
  }
  constexpr void scale(float factor) {
    for (float& value : values) value *= factor;
  }
};

// Solves normal equations. Damping keeps pivots above the rounding error of single precision.
template <int N>
class Cholesky {
 public:
  explicit Cholesky(const Symmetric<N>& a) {
    for (int i = 0; i < N; ++i) {
      for (int j = 0; j <= i; ++j) {
        float sum = a.at(i, j);
        for (int k = 0; k < j; ++k) sum -= factor_.at(i, k) * factor_.at(j, k);
        const float damping = 2e-6F * magnitude(a.at(i, i)) + 1e-12F;
        // The diagonal holds reciprocals.
        factor_.at(i, j) = j < i ? sum * factor_.at(j, j) : 1 / root(std::max(sum, 0.0F) + damping);
      }
    }
  }

  // Replaces the right-hand side with the solution.
  void solve(float (&x)[N]) const {
    for (int i = 0; i < N; ++i) {
      for (int k = 0; k < i; ++k) x[i] -= factor_.at(i, k) * x[k];
      x[i] *= factor_.at(i, i);
    }
    for (int i = N - 1; i >= 0; --i) {
      for (int k = i + 1; k < N; ++k) x[i] -= factor_.at(k, i) * x[k];
      x[i] *= factor_.at(i, i);
    }
  }

 private:
  Symmetric<N> factor_;
};

// Weighted linear regression of `Outputs` values on `N` features.
template <int N, int Outputs>
struct Regression {
  Symmetric<N> normal;
  float moments[Outputs][N] = {};

  void add(const float (&features)[N], const float (&values)[Outputs], float weight) {
    normal.add_outer(features, weight);
    for (int k = 0; k < Outputs; ++k) {
      for (int i = 0; i < N; ++i) moments[k][i] += weight * values[k] * features[i];
    }
  }
  // `ridge` pulls each coefficient towards zero.
  void solve(const float (&ridge)[N], float (&coefficients)[Outputs][N]) const {
    Symmetric<N> damped = normal;
    for (int i = 0; i < N; ++i) damped.at(i, i) += ridge[i];
    const Cholesky<N> cholesky(damped);
    std::memcpy(coefficients, moments, sizeof moments);
    for (auto& row : coefficients) cholesky.solve(row);
  }
};

}  // namespace ocelli
