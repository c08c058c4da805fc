#include "core/fusion/observation.h"

#include <gtest/gtest.h>

#include <vector>

#include "core/base/arithmetic.h"

namespace ocelli::fusion {
namespace {

TEST(SharedDetection, HasTheDocumentedBits) {
  const PackedDetection packed =
      pack({{{1, 2, 3, 2047}, 1, 5}, 0xABCDE, false, true}, {2047, 2047});
  EXPECT_EQ(std::vector<int>(packed.bytes, packed.bytes + 10),
            (std::vector<int>{0x01, 0x10, 0xC0, 0x00, 0xFE, 0xEF, 0xCD, 0xAB, 0x7F, 0x85}));
}

TEST(SharedDetection, SurvivesPackingToHalfAStep) {
  Random random;
  for (int i = 0; i < 500; ++i) {
    const Box box = {random.between(0, 900), random.between(0, 500), random.between(900, 1920),
                     random.between(500, 1080)};
    const SharedDetection sent = {{box, random.between(0.01F, 1), random.below(kMaxLabels)},
                                  random.next() & kMaxObjectId,
                                  i % 2 == 0,
                                  i % 3 == 0};
    const SharedDetection got = unpack(pack(sent, {1920, 1080}), {1920, 1080});
    EXPECT_NEAR(got.detection.box.x1, box.x1, 0.48);
    EXPECT_NEAR(got.detection.box.y2, box.y2, 0.27);
    EXPECT_NEAR(got.detection.score, sent.detection.score, 0.004);
    EXPECT_EQ(std::tie(got.detection.label, got.id, got.still, got.settled),
              std::tie(sent.detection.label, sent.id, sent.still, sent.settled));
  }
}

}  // namespace
}  // namespace ocelli::fusion
