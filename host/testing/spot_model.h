// A detector with hand-set weights that finds bright squares on black, and pictures for it. With
// these, tests take real frames to boxes through the real engine.
#pragma once

#include <cstdint>
#include <vector>

#include "core/vision/image.h"
#include "host/toolchain/model/graph.h"

namespace ocelli::testing {

// A square must be about this large in the 64x64 input, and as far from the next.
constexpr int kSpotSize = 12;

// An anchor-free detector of the one class "spot". With an `object_size` it asks for tiles.
Graph spot_model(float object_size = 0);

// 64x64 RGB, with one spot whose centre is given.
std::vector<uint8_t> spot_frame(int x, int y);

struct SpotPicture {
  int width, height;
  std::vector<uint8_t> pixels{};  // RGB
  std::vector<Box> spots{};

  // White squares of `size` pixels, about `spacing` apart at seeded places.
  SpotPicture(int columns, int rows, int size, int spacing, uint32_t seed = 0);

  ImageView view() const { return {pixels.data(), width, height}; }
};

}  // namespace ocelli::testing
