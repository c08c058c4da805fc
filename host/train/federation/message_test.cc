#include "host/train/federation/message.h"

#include <algorithm>

#include "host/testing/testing.h"
#include "host/train/federation/testing.h"

namespace ocelli::federation {
namespace {

class Messages : public ::testing::Test {
 protected:
  Bytes update(const Weights& weights, const Terms& senders, uint32_t images = 50) const {
    const Bytes body = encode_weights(terms, weights, own, kFloat32);
    return write_message(senders, {Kind::kUpdate, 2, 4, 0, 9, images, body});
  }
  Update receive(const Bytes& bytes) const {
    return read_update(terms, read_message(terms, bytes), own, own);
  }

  Terms terms = small_terms();
  Weights own = noise(terms, 1), other = noise(terms, 2);
};

TEST_F(Messages, AnUpdateArrivesAsItWasSent) {
  const Update got = receive(update(other, terms));
  EXPECT_EQ(got.sender, 2);
  EXPECT_EQ(got.round, 4);
  EXPECT_EQ(got.images, 50U);
  EXPECT_EQ(got.weights, other);
}

TEST_F(Messages, OtherTermsAreRefusedWithTheReason) {
  for (const auto& [field, reason] : {std::pair{&Terms::labels, "other labels"},
                                      {&Terms::model, "another model"},
                                      {&Terms::method, "another method"}}) {
    Terms changed = terms;
    ++(changed.*field);
    EXPECT_ERROR(receive(update(other, changed)), reason);
  }
  Bytes later = update(other, terms);
  ++later[4];
  EXPECT_ERROR(receive(later), "format version 3");
  EXPECT_ERROR(receive(write_message(terms, {Kind::kStatus, 3, 1})), "peer 4 of 3");
  EXPECT_ERROR(receive(write_message(terms, {Kind::kStatus, 0, 11})), "round 11 of 10");
}

TEST_F(Messages, BadValuesAreRefusedWithTheReason) {
  for (const int64_t place : {int64_t{0}, terms.statistics - 1, terms.size - 1}) {
    for (const auto& [value, reason] :
         {std::pair{NAN, "not finite"}, {-INFINITY, "not finite"}, {1e4F, "absurdly large"}}) {
      Weights bad = other;
      bad[place] = value;
      EXPECT_ERROR(receive(update(bad, terms)), reason);
    }
  }
  EXPECT_ERROR(receive(update(other, terms, 0)), "0 images");
  EXPECT_ERROR(receive(update(other, terms, 4'000'000'000)), "4000000000 images");
}

TEST_F(Messages, EveryWrongLengthIsRefused) {
  Bytes bytes = update(other, terms);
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
  const Terms terms = small_terms();
  Weights weights = noise(terms, 0), copy = weights;
  for (int round = 1; round <= 100; ++round) {
    std::ranges::transform(weights, noise(terms, round, 0.01F), weights.begin(), std::plus());
    const Bytes bytes = encode_weights(terms, weights, copy, kNextRound);
    copy = decode_weights(terms, bytes, copy);
    EXPECT_LT(std::ssize(bytes), 4 * terms.statistics / 8);
    EXPECT_LT(distance(std::span(copy).first(terms.statistics), weights), 0.005);
  }
}

TEST(Delta, WhatIsFrozenCostsAlmostNothing) {
  const Terms terms = small_terms();
  Weights weights = noise(terms, 0);
  std::fill(weights.begin() + terms.statistics, weights.end(), 0);
  const Bytes bytes = encode_weights(terms, weights, weights, kNextRound);
  EXPECT_LT(std::ssize(bytes), 4 * terms.size / 100);
  EXPECT_EQ(decode_weights(terms, bytes, weights), weights);
}

TEST(Delta, AGradientOwesNothingToTheLastAndItsSenderKnowsHowItArrives) {
  const Terms terms = small_terms();
  Weights weights = noise(terms, 0);
  const Weights base = noise(terms, 1, 100);
  const Weights got = decode_weights(terms, encode_weights(terms, weights, base, kNextRound), base);
  EXPECT_LT(distance(std::span(got).subspan(terms.statistics),
                     std::span(weights).subspan(terms.statistics)),
            0.45);
  round_gradient(terms, weights);
  EXPECT_TRUE(std::equal(got.begin() + terms.statistics, got.end(), &weights[terms.statistics]));
}

TEST(Delta, EachValueIsWithinHalfAStepAtAnyScale) {
  const Terms terms = small_terms();
  const Weights zeros(terms.size);
  for (const int levels : {3, 7, 255, 65535}) {
    for (const float scale : {1e-3F, 1.0F, 1e6F}) {
      const Weights weights = noise(terms, levels, scale);
      const Weights got = decode_weights(
          terms, encode_weights(terms, weights, zeros, {levels, levels, levels}), zeros);
      const float most = std::max(std::ranges::max(weights), -std::ranges::min(weights));
      for (int64_t i = 0; i < terms.size; ++i) {
        ASSERT_NEAR(got[i], weights[i], 1.02 * most / (levels - 1)) << levels << " " << scale;
      }
    }
  }
}

}  // namespace
}  // namespace ocelli::federation
