#include "core/base/arithmetic.h"

#include <gtest/gtest.h>

#include "core/base/matrix.h"
#include "core/fusion/observation.h"

namespace ocelli {
namespace {

TEST(Arithmetic, LogarithmAndExponentialKeepTheirStatedAccuracy) {
  for (int i = -3000; i <= 3000; ++i) {
    const float x = i * 0.01F;
    EXPECT_NEAR(fast_exponential(x) / std::exp(x), 1, 1e-4) << x;
    EXPECT_NEAR(fast_logarithm(std::exp(x)), x, 1e-4) << x;
  }
}

TEST(Arithmetic, QuantiseRoundsToNearestAndClamps) {
  EXPECT_EQ(quantise(-2.4F, -10, 10), -2);
  EXPECT_EQ(quantise(2.6F, -10, 10), 3);
  EXPECT_EQ(quantise(1e30F, -10, 10), 10);
  EXPECT_EQ(quantise(NAN, -10, 10), -10);
}

TEST(Clock, MeasuresAcrossAWrap) {
  EXPECT_FLOAT_EQ(fusion::seconds_between(0xFFFFFF00U, 744), 1);
  EXPECT_FLOAT_EQ(fusion::seconds_between(744, 0xFFFFFF00U), -1);
}

TEST(Matrix, AHomographyAndItsInverseCancel) {
  const Homography map = {{1.2F, 0.3F, -0.1F, -0.2F, 0.8F, 0.4F, 0.1F, 0.5F, 1.5F}};
  const Homography product = map * map.inverse();
  for (int i = 0; i < 9; ++i) EXPECT_NEAR(product.m[i], Homography{}.m[i], 1e-6);
}

TEST(Matrix, RegressionRecoversAPlane) {
  Random random;
  Regression<3, 1> regression;
  for (int i = 0; i < 20; ++i) {
    const float x = random.between(-1, 1), y = random.between(-1, 1);
    regression.add({x, y, 1}, {2 * x - 3 * y + 5}, 1);
  }
  float plane[1][3];
  regression.solve({0, 0, 0}, plane);
  EXPECT_NEAR(plane[0][0], 2, 1e-3);
  EXPECT_NEAR(plane[0][1], -3, 1e-3);
  EXPECT_NEAR(plane[0][2], 5, 1e-3);
}

}  // namespace
}  // namespace ocelli
