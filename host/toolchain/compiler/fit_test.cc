#include "host/toolchain/compiler/fit.h"

#include "host/testing/random_layers.h"
#include "host/testing/testing.h"

namespace ocelli {
namespace {

constexpr size_t kKiB = 1024;
constexpr BoardSpec kRoomy{.name = "test",
                           .title = "test board",
                           .target = Target::kCortexM7,
                           .megahertz = 100,
                           .ram = {384 * kKiB},
                           .flash = {1024 * kKiB}};

// Its input alone takes 64 KiB, and its last layer has 128 KiB of weights.
Graph network() {
  testing::RandomLayers random(1);
  int x = random.builder().input({1, 64, 64, 16}, {0.1F, 0});
  x = random.filter(OpKind::kConv, x, 8, 3, 3, {.stride_y = 2, .stride_x = 2});
  return random.builder().finish({random.filter(OpKind::kFullyConnected, x, 16, 32, 32, {})});
}

TEST(Fit, UsesExternalRamOnlyWhenItMust) {
  BoardSpec board = kRoomy;
  board.external_ram.free_bytes = 8192 * kKiB;
  EXPECT_FALSE(fit_board(network(), board).needs_external_ram);
  board.ram.free_bytes = 48 * kKiB;
  EXPECT_TRUE(fit_board(network(), board).needs_external_ram);
  EXPECT_FALSE(fit_board(network(), board, {.stream_input = true}).needs_external_ram);
}

TEST(Fit, KeepsEachRegionWithinItsBudget) {
  BoardSpec board = kRoomy;
  board.fast_ram_bytes = 16 * kKiB;
  const CompiledModel model = fit_board(network(), board).model;
  EXPECT_GT(model.fast_bytes, 0U);
  EXPECT_LE(model.fast_bytes, board.fast_ram_bytes);
  EXPECT_ERROR(fit_board(network(), board, {.fast_bytes = 17 * kKiB}),
               "has 16384 bytes of fast RAM");
}

TEST(Fit, NamesTheLayerAtFault) {
  BoardSpec board = kRoomy;
  board.ram.free_bytes = 48 * kKiB;
  EXPECT_ERROR(fit_board(network(), board),
               "does not fit the test board: the model needs at least");
  board = kRoomy;
  board.flash.free_bytes = 80 * kKiB;
  EXPECT_ERROR(fit_board(network(), board), "FULLY_CONNECTED). The largest");
  board = kRoomy;
  board.ram.free_bytes = 96 * kKiB;
  board.plan_in_ram = true;
  EXPECT_ERROR(fit_board(network(), board), "cannot run from flash");
}

}  // namespace
}  // namespace ocelli
