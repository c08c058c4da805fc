#include "host/train/federation/average.h"

#include <algorithm>

#include "host/testing/testing.h"
#include "host/train/federation/testing.h"

namespace ocelli::federation {
namespace {

class Average : public ::testing::Test {
 protected:
  Terms terms = small_terms();
  std::vector<Update> updates = {{0, 5, 100, Weights(terms.size, 1)},
                                 {1, 5, 300, Weights(terms.size, 5)}};
};

TEST_F(Average, CountsPeersByTheirImagesAndTakesInTheStatistics) {
  EXPECT_EQ(average(updates), Weights(terms.size, 4));
}

TEST_F(Average, CountsALateUpdateForLess) {
  updates[1].round = 3;
  EXPECT_EQ(average(updates), Weights(terms.size, 3));
}

TEST_F(Average, LeavesFrozenValuesExactlyAsTheyWere) {
  updates[0].weights = updates[1].weights = noise(terms, 3);
  updates[1].images = 77;
  EXPECT_EQ(average(updates), updates[0].weights);
}

TEST_F(Average, MomentumMovesParametersButNotStatistics) {
  const Weights ahead = extrapolate(terms, updates[1].weights, updates[0].weights, 0.5F);
  EXPECT_EQ(ahead[terms.parameters - 1], 7);
  EXPECT_EQ(ahead[terms.parameters], 5);
}

TEST_F(Average, AgreementIsOfDirectionsFromTheStart) {
  const Weights &one = updates[0].weights, &five = updates[1].weights;
  EXPECT_FLOAT_EQ(agreement(terms, Weights(terms.size, 0), one, five), 1);
  EXPECT_FLOAT_EQ(agreement(terms, Weights(terms.size, 2), one, five), -1);
}

}  // namespace
}  // namespace ocelli::federation
