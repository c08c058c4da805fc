#include "host/toolchain/compiler/fit.h"

#include "host/testing/random_layers.h"
#include "host/testing/testing.h"

namespace ocelli {
namespace {

constexpr size_t kKiB = 1024;
constexpr BoardSpec kRoomy{"test",      "test board", Target::kCortexM7, 100, 512 * kKiB, 0, 0,
                           1024 * kKiB, false};

// Its input alone takes 64 KiB, and its last layer has 128 KiB of weights.
Graph network() {
  testing::RandomLayers random(1);
  int x = random.builder().input({1, 64, 64, 16}, {0.1F, 0});
  x = random.filter(OpKind::kConv, x, 8, 3, 3, {.stride_y = 2, .stride_x = 2});
  return random.builder().finish({random.filter(OpKind::kFullyConnected, x, 16, 32, 32, {})});
}

TEST(Fit, UsesExternalRamOnlyWhenItMust) {
  BoardSpec board = kRoomy;
  board.external_ram_bytes = 8192 * kKiB;
  EXPECT_FALSE(fit_board(network(), board).needs_external_ram);
  board.ram_bytes = 64 * kKiB;
  EXPECT_TRUE(fit_board(network(), board).needs_external_ram);
  EXPECT_FALSE(fit_board(network(), board, {.stream_input = true}).needs_external_ram);
}

TEST(Fit, KeepsEachRegionWithinItsBudget) {
  BoardSpec board = kRoomy;
  board.fast_ram_bytes = 16 * kKiB;
  const CompiledModel model = fit_board(network(), board).model;
  EXPECT_GT(model.fast_bytes, 0U);
  EXPECT_LE(model.fast_bytes, board.fast_ram_budget());
  EXPECT_ERROR(fit_board(network(), board, {.fast_bytes = 17 * kKiB}),
               "has 16384 bytes of fast RAM");
}

TEST(Fit, NamesTheLayerAtFault) {
  BoardSpec board = kRoomy;
  board.ram_bytes = 64 * kKiB;
  EXPECT_ERROR(fit_board(network(), board),
               "does not fit the test board: the model needs at least");
  board = kRoomy;
  board.flash_bytes = 200 * kKiB;
  EXPECT_ERROR(fit_board(network(), board), "FULLY_CONNECTED). The largest");
  board = kRoomy;
  board.ram_bytes = 256 * kKiB;
  board.loads_into_ram = true;
  EXPECT_ERROR(fit_board(network(), board), "cannot run from flash");
}

}  // namespace
}  // namespace ocelli
