#include "host/train/federation/average.h"

#include <algorithm>

#include "host/testing/testing.h"
#include "host/train/federation/testing.h"

namespace ocelli::federation {
namespace {

class Average : public ::testing::Test {
 protected:
  Handshake handshake = small_handshake();
  std::vector<Update> updates = {{0, 5, 100, Weights(handshake.size, 1)},
                                 {1, 5, 300, Weights(handshake.size, 5)}};
};

TEST_F(Average, CountsPeersByTheirImagesAndTakesInTheStatistics) {
  EXPECT_EQ(average(updates), Weights(handshake.size, 4));
}

TEST_F(Average, CountsALateUpdateForLess) {
  updates[1].round = 3;
  EXPECT_EQ(average(updates), Weights(handshake.size, 3));
}

TEST_F(Average, LeavesFrozenValuesExactlyAsTheyWere) {
  updates[0].weights = updates[1].weights = noise(handshake, 3);
  updates[1].images = 77;
  EXPECT_EQ(average(updates), updates[0].weights);
}

TEST_F(Average, MomentumMovesParametersButNotStatistics) {
  const Weights ahead = extrapolate(handshake, updates[1].weights, updates[0].weights, 0.5F);
  EXPECT_EQ(ahead[handshake.parameters - 1], 7);
  EXPECT_EQ(ahead[handshake.parameters], 5);
}

TEST_F(Average, AgreementIsOfDirectionsFromTheStart) {
  const Weights &one = updates[0].weights, &five = updates[1].weights;
  EXPECT_FLOAT_EQ(agreement(handshake, Weights(handshake.size, 0), one, five), 1);
  EXPECT_FLOAT_EQ(agreement(handshake, Weights(handshake.size, 2), one, five), -1);
}

}  // namespace
}  // namespace ocelli::federation
