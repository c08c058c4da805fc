#include "host/fleet/tally/tally.h"

#include <gtest/gtest.h>

namespace ocelli::fusion {
namespace {

TEST(PassageTally, CountsAPassageOnceHoweverManyCamerasReportIt) {
  PassageTally fleet;
  EXPECT_EQ(fleet.add(1, {7, 1000, 0, true}).size(), 1U);
  EXPECT_EQ(fleet.add(1, {8, 1100, 0, true}).size(), 1U);  // walks beside it
  EXPECT_EQ(fleet.add(2, {7, 4000, 0, true}).size(), 0U);  // late, but the same name
  EXPECT_EQ(fleet.add(3, {9, 1200, 0, true}).size(), 0U);  // another name, but the same moment
  EXPECT_EQ(fleet.add(2, {7, 9000, 0, false}).size(), 1U);
  EXPECT_EQ(fleet.in(), 2U);
  EXPECT_EQ(fleet.out(), 1U);
}

TEST(PassageTally, OutvotesOneCameraOfThreeButLosesNothingWhenTheOthersStop) {
  PassageTally fleet;
  ObjectId id = 0;
  const auto pass = [&](CameraId cameras) {
    ++id;
    for (CameraId camera = 1; camera <= cameras; ++camera)
      fleet.add(camera, {id, 20'000 * id, 0, true});
    return fleet.in();
  };
  for (uint32_t i = 1; i <= 20; ++i) EXPECT_EQ(pass(3), i);
  EXPECT_EQ(pass(1), 20U);
  EXPECT_EQ(pass(2), 21U);
  for (int i = 0; i < 12; ++i) pass(3);
  for (int i = 0; i < 9; ++i) pass(1);
  EXPECT_EQ(pass(1), 43U);
}

}  // namespace
}  // namespace ocelli::fusion
