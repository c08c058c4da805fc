#include "host/train/federation/message.h"

#include <algorithm>

#include "host/testing/testing.h"
#include "host/train/federation/testing.h"

namespace ocelli::federation {
namespace {

class Messages : public ::testing::Test {
 protected:
  Bytes update(const Weights& weights, const Handshake& senders, uint32_t images = 50) const {
    const Bytes body = encode_weights(handshake, weights, own, kFloat32);
    return write_message(senders, {Kind::kUpdate, 2, 4, 0, 9, images, body});
  }
  Update receive(const Bytes& bytes) const {
    return read_update(handshake, read_message(handshake, bytes), own, own);
  }

  Handshake handshake = small_handshake();
  Weights own = noise(handshake, 1), other = noise(handshake, 2);
};

TEST_F(Messages, AnUpdateArrivesAsItWasSent) {
  const Update got = receive(update(other, handshake));
  EXPECT_EQ(got.sender, 2);
  EXPECT_EQ(got.round, 4);
  EXPECT_EQ(got.images, 50U);
  EXPECT_EQ(got.weights, other);
}

TEST_F(Messages, OtherTermsAreRefusedWithTheReason) {
  for (const auto& [field, reason] : {std::pair{&Handshake::labels, "other labels"},
                                      {&Handshake::model, "another model"},
                                      {&Handshake::strategy, "another method"}}) {
    Handshake changed = handshake;
    ++(changed.*field);
    EXPECT_ERROR(receive(update(other, changed)), reason);
  }
  Bytes later = update(other, handshake);
  ++later[4];
  EXPECT_ERROR(receive(later), "format version 3");
  EXPECT_ERROR(receive(write_message(handshake, {Kind::kStatus, 3, 1})), "peer 4 of 3");
  EXPECT_ERROR(receive(write_message(handshake, {Kind::kStatus, 0, 11})), "round 11 of 10");
}

TEST_F(Messages, BadValuesAreRefusedWithTheReason) {
  for (const int64_t place : {int64_t{0}, handshake.statistics - 1, handshake.size - 1}) {
    for (const auto& [value, reason] :
         {std::pair{NAN, "not finite"}, {-INFINITY, "not finite"}, {1e4F, "absurdly large"}}) {
      Weights bad = other;
      bad[place] = value;
      EXPECT_ERROR(receive(update(bad, handshake)), reason);
    }
  }
  EXPECT_ERROR(receive(update(other, handshake, 0)), "0 images");
  EXPECT_ERROR(receive(update(other, handshake, 4'000'000'000)), "4000000000 images");
}

TEST_F(Messages, EveryWrongLengthIsRefused) {
  Bytes bytes = update(other, handshake);
  bytes.push_back(0);
  EXPECT_ERROR(receive(bytes), "too many");
  bytes.resize(bytes.size() - 2);
  EXPECT_ERROR(receive(bytes), "too few");
  for (size_t size = 80; size-- > 0;) {
    bytes.resize(size);
    EXPECT_NE(testing::error_of([&] { receive(bytes); }), "") << size;
  }
}

TEST(Delta, TakesAnEighthAndItsErrorsDoNotAddUp) {
  const Handshake handshake = small_handshake();
  Weights weights = noise(handshake, 0), copy = weights;
  for (int round = 1; round <= 100; ++round) {
    std::ranges::transform(weights, noise(handshake, round, 0.01F), weights.begin(), std::plus());
    const Bytes bytes = encode_weights(handshake, weights, copy, kNextRound);
    copy = decode_weights(handshake, bytes, copy);
    EXPECT_LT(std::ssize(bytes), 4 * handshake.statistics / 8);
    EXPECT_LT(distance(std::span(copy).first(handshake.statistics), weights), 0.005);
  }
}

TEST(Delta, WhatIsFrozenCostsAlmostNothing) {
  const Handshake handshake = small_handshake();
  Weights weights = noise(handshake, 0);
  std::fill(weights.begin() + handshake.statistics, weights.end(), 0);
  const Bytes bytes = encode_weights(handshake, weights, weights, kNextRound);
  EXPECT_LT(std::ssize(bytes), 4 * handshake.size / 100);
  EXPECT_EQ(decode_weights(handshake, bytes, weights), weights);
}

TEST(Delta, AGradientOwesNothingToTheLastAndItsSenderKnowsHowItArrives) {
  const Handshake handshake = small_handshake();
  Weights weights = noise(handshake, 0);
  const Weights base = noise(handshake, 1, 100);
  const Weights got =
      decode_weights(handshake, encode_weights(handshake, weights, base, kNextRound), base);
  EXPECT_LT(distance(std::span(got).subspan(handshake.statistics),
                     std::span(weights).subspan(handshake.statistics)),
            0.45);
  round_gradient(handshake, weights);
  EXPECT_TRUE(
      std::equal(got.begin() + handshake.statistics, got.end(), &weights[handshake.statistics]));
}

TEST(Delta, EachValueIsWithinHalfAStepAtAnyScale) {
  const Handshake handshake = small_handshake();
  const Weights zeros(handshake.size);
  for (const int levels : {3, 7, 255, 65535}) {
    for (const float scale : {1e-3F, 1.0F, 1e6F}) {
      const Weights weights = noise(handshake, levels, scale);
      const Weights got = decode_weights(
          handshake, encode_weights(handshake, weights, zeros, {levels, levels, levels}), zeros);
      const float most = std::max(std::ranges::max(weights), -std::ranges::min(weights));
      for (int64_t i = 0; i < handshake.size; ++i) {
        ASSERT_NEAR(got[i], weights[i], 1.02 * most / (levels - 1)) << levels << " " << scale;
      }
    }
  }
}

}  // namespace
}  // namespace ocelli::federation
