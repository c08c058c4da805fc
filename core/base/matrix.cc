#include "core/base/matrix.h"

namespace ocelli {

Matrix2 Homography::jacobian(Point p) const {
  const Point q = (*this)(p);
  return 1 / depth(p) *
         Matrix2{m[0] - q.x * m[6], m[1] - q.x * m[7], m[3] - q.y * m[6], m[4] - q.y * m[7]};
}

Homography Homography::inverse() const {
  const auto at = [&](int i, int j) { return m[3 * (i % 3) + j % 3]; };
  Homography result;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      result.m[3 * j + i] =
          at(i + 1, j + 1) * at(i + 2, j + 2) - at(i + 1, j + 2) * at(i + 2, j + 1);
    }
  }
  const float determinant = m[0] * result.m[0] + m[1] * result.m[3] + m[2] * result.m[6];
  for (float& value : result.m) value /= determinant;
  return result;
}

Homography operator*(const Homography& a, const Homography& b) {
  Homography result;
  for (int i = 0; i < 9; i += 3) {
    for (int j = 0; j < 3; ++j) {
      result.m[i + j] = a.m[i] * b.m[j] + a.m[i + 1] * b.m[3 + j] + a.m[i + 2] * b.m[6 + j];
    }
  }
  return result;
}

}  // namespace ocelli
