#include "core/fusion/calibration/mapping.h"

namespace ocelli::fusion {
namespace {

// The six distinct entries of a symmetric 3 x 3 matrix.
constexpr int kPairs[6][2] = {{0, 0}, {0, 1}, {0, 2}, {1, 1}, {1, 2}, {2, 2}};

// The map that takes (1, 0, 0), (0, 1, 0), (0, 0, 1) and (1, 1, 1) to the points.
Homography from_basis(const Point (&p)[4]) {
  Homography map = {{p[0].x, p[1].x, p[2].x, p[0].y, p[1].y, p[2].y, 1, 1, 1}};
  const Homography inverse = map.inverse();
  for (int i = 0; i < 9; ++i) map.m[i] *= inverse.row(i % 3, p[3]);
  return map;
}

bool has_three_in_line(const Point (&p)[4]) {
  for (int i = 0; i < 4; ++i) {
    if (!(magnitude(cross(p[(i + 1) % 4] - p[i], p[(i + 2) % 4] - p[i])) > 1e-4F)) return true;
  }
  return false;
}

}  // namespace

Mapping Mapping::around(const Homography& guess) {
  float norm = 0;
  for (const float value : guess.m) norm += square(value);
  Mapping mapping{guess, {}};
  mapping.information.add_diagonal(20.0F / norm);
  return mapping;
}

Projector::Projector(const Mapping& mapping) : matrix_(mapping.matrix) {
  const Cholesky<9> cholesky(mapping.information);
  float full[9][9] = {};
  for (int i = 0; i < 9; ++i) {
    full[i][i] = 1;
    cholesky.solve(full[i]);
  }
  for (int rows = 0; rows < 6; ++rows) {
    const int a = 3 * kPairs[rows][0], b = 3 * kPairs[rows][1];
    for (int monomial = 0; monomial < 6; ++monomial) {
      const auto [i, j] = kPairs[monomial];
      covariance_[rows][monomial] = full[a + i][b + j] + (i == j ? 0 : full[a + j][b + i]);
    }
  }
}

bool Projector::project(const FootBox& peer, Projection& projection) const {
  const Point p = peer.foot;
  const float depth = matrix_.depth(p);
  const bool in_front = depth > 0.02F && depth < 50;
  if (!in_front) return false;
  const Point q = matrix_(p);
  if (!(dot(q, q) < 2)) return false;

  float g[6];
  for (int i = 0; i < 6; ++i) {
    const float* c = covariance_[i];
    g[i] = p.x * (c[0] * p.x + c[1] * p.y + c[2]) + p.y * (c[3] * p.y + c[4]) + c[5];
  }
  const float xx = magnitude(g[0] - q.x * (2 * g[2] - q.x * g[5]));
  const float yy = magnitude(g[3] - q.y * (2 * g[4] - q.y * g[5]));
  const float limit = root(xx * yy);  // rounding must not make the covariance indefinite
  const float xy = std::clamp(g[1] - q.x * g[4] - q.y * (g[2] - q.x * g[5]), -limit, limit);

  const float scale = 1 / depth;
  const Matrix2 jacobian = matrix_.jacobian(p);
  projection = {p,
                {q, scale * peer.width, scale * peer.height},
                jacobian * peer.jitter() * jacobian.transposed(),
                square(scale) * Matrix2{xx, xy, xy, yy}};
  return true;
}

Gate::Gate(const Projection& projection, int kind, const Matrix2& covariance)
    : centre_(projection.foot_box.foot), precision_(covariance.inverse()), kind_(kind) {
  const float tolerance = 1.5F + 0.4F * projection.foot_box.bulk();
  shortest_ = projection.foot_box.height / tolerance;
  tallest_ = projection.foot_box.height * tolerance;
}

Gate::Match Gate::match(Span<const Keypoint> own) const {
  Match result;
  for (const Keypoint& point : own) {
    const float d = distance(point);
    if (d >= kLimit) continue;
    result.density += fast_exponential(-d / 2);
    if (d < result.distance) {
      result.point = &point;
      result.distance = d;
    }
  }
  return result;
}

void Refinement::add(const Projection& projection, const FootBox& own, float weight) {
  const FootBox& predicted = projection.foot_box;
  const Point q = predicted.foot;
  const float scale = 1 / mapping_.matrix.depth(projection.source);
  const float p[3] = {scale * projection.source.x, scale * projection.source.y, scale};

  // The Jacobian of (x, y, log height) is [1 0 -x; 0 1 -y; 0 0 -1] (x) p.
  const Matrix2 w = weight / mapping_.spread * projection.noise().inverse();
  const float size_weight = weight / square(0.15F + 0.2F * predicted.bulk());
  const Point wq = w * q, pull = w * (own.foot - q);
  const float k[3][3] = {
      {w.xx, w.xy, -wq.x}, {w.xy, w.yy, -wq.y}, {-wq.x, -wq.y, dot(q, wq) + size_weight}};
  const float g[3] = {pull.x, pull.y,
                      -dot(q, pull) - size_weight * fast_logarithm(own.height / predicted.height)};
  float* entry = mapping_.information.values;
  for (int a = 0; a < 3; ++a) {
    for (int i = 0; i < 3; ++i) {
      gradient_[3 * a + i] += g[a] * p[i];
      for (int b = 0; b <= a; ++b) {
        const float factor = k[a][b] * p[i];
        for (int j = 0; j <= (b < a ? 2 : i); ++j) *entry++ += factor * p[j];
      }
    }
  }
}

void Refinement::apply() {
  Cholesky<9>(mapping_.information).solve(gradient_);
  for (const float step : gradient_) {
    if (!(magnitude(step) < 100)) return;
  }
  for (int i = 0; i < 9; ++i) mapping_.matrix.m[i] += gradient_[i];
}

Mapping fit_mapping(const Homography& guess, const Snapshots& snapshots) {
  Mapping mapping = Mapping::around(guess);
  for (const float slack : {3.0F, 1.5F, 1.0F}) {
    const Projector projector(mapping);
    mapping = Mapping::around(mapping.matrix);
    Refinement refinement(mapping);
    for (int i = 0; i < snapshots.size(); ++i) {
      for (const Keypoint& point : snapshots[i].peer) {
        Projection projection;
        if (!projector.project(point.foot_box(), projection)) continue;
        const Gate::Match match =
            Gate(projection, point.kind(), slack * projection.noise()).match(snapshots[i].own);
        // Snapshots share their objects, so each match is worth less than an independent one.
        if (match.point) refinement.add(projection, match.point->foot_box(), 0.3F * match.belief());
      }
    }
    refinement.apply();
  }
  return mapping;
}

bool mapping_through(const Point (&peer)[4], const Point (&own)[4], Mapping& mapping) {
  if (has_three_in_line(peer) || has_three_in_line(own)) return false;
  Homography matrix = from_basis(own) * from_basis(peer).inverse();
  for (const Point& point : peer) {
    if (!(matrix.depth(point) > 0)) return false;  // the last has depth 1
  }

  // Points say nothing of sizes, so guess until matches do. An area of ground grows with the cube
  // of a box's height for level cameras, and with its square for those that look straight down.
  const Point centre = 0.25F * (peer[0] + peer[1] + peer[2] + peer[3]);
  const float growth =
      fast_exponential(0.4F * fast_logarithm(magnitude(matrix.jacobian(centre).determinant())));
  const float rescale = 1 / (matrix.depth(centre) * growth);
  for (float& value : matrix.m) value *= rescale;

  mapping = Mapping::around(matrix);
  const Projector projector(mapping);
  Refinement refinement(mapping);
  for (const Point& point : peer) {
    Projection projection;
    if (projector.project({point, 0.03F, 0.08F}, projection)) {
      refinement.add(projection, projection.foot_box, 1);
    }
  }
  return true;
}

}  // namespace ocelli::fusion
