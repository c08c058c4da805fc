#include "host/detect/tile_runner.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "host/base/error.h"

namespace ocelli {
namespace {

// A tile has changed if the mean of some patch of its input has. A patch is a quarter of the side
// of the objects that a tile is laid for, and large enough for a sensor's noise to cancel.
constexpr int kPatchSide = 8;        // input pixels
constexpr int kChangedLevels = 3;    // of 255
constexpr int kMostFramesKept = 10;  // bounds the delay in seeing a change that is fainter still

// Empty for a float input, whose tiles then always count as changed.
std::vector<int32_t> patch_sums(const nn::TensorInfo& info, const uint8_t* input) {
  if (info.type == nn::ElementType::kFloat32) return {};
  const uint8_t flip = info.type == nn::ElementType::kInt8 ? 0x80 : 0;
  const int row_bytes = info.width * info.channels, patch_bytes = kPatchSide * info.channels;
  std::vector<int32_t> sums;
  std::vector<uint16_t> columns(row_bytes);
  for (int y = 0; y < info.height; ++y, input += row_bytes) {
    for (int x = 0; x < row_bytes; ++x) columns[x] += input[x] ^ flip;
    if ((y + 1) % kPatchSide != 0 && y + 1 < info.height) continue;
    for (int x = 0; x < row_bytes; x += patch_bytes) {
      sums.push_back(std::reduce(columns.begin() + x,
                                 columns.begin() + std::min(x + patch_bytes, row_bytes), 0));
    }
    std::ranges::fill(columns, 0);
  }
  return sums;
}

}  // namespace

TileRunner::TileRunner(const Session& session, const Preprocessing& preprocessing, int threads) {
  if (threads == 0) threads = available_threads();
  for (int i = 0; i < threads; ++i) {
    Worker& worker = workers_.emplace_back(session);
    throw_if_failed(worker.preprocessor.init(preprocessing, session.plan().input(0)));
    worker.input.resize(session.plan().input(0).bytes());
  }
  if (threads > 1) pool_ = std::make_unique<OrderedPool>(threads - 1);  // the caller works too
}

bool TileRunner::Worker::refresh(const ImageView& image, const Box& window, TileMemory& tile,
                                 int64_t frame) {
  const nn::TensorInfo info = session.plan().input(0);
  preprocessor.aim(image, window);
  for (int y = 0; y < info.height; ++y) preprocessor.row(y, &input[y * info.row_bytes()]);

  std::vector<int32_t> patches = patch_sums(info, input.data());
  const int32_t limit = kChangedLevels * kPatchSide * kPatchSide * info.channels;
  const auto alike = [limit](int32_t a, int32_t b) { return std::abs(a - b) < limit; };
  if (!patches.empty() && frame - tile.frame < kMostFramesKept &&
      std::ranges::equal(patches, tile.patches, alike)) {
    return false;
  }
  tile = {session.infer(input), std::move(patches), frame};
  return true;
}

int TileRunner::run(Pipeline& pipeline, const ImageView& image, std::vector<TileMemory>& memory,
                    int64_t frame) {
  const TileGrid grid = pipeline.grid();
  memory.resize(grid.count());
  std::atomic<int> next = 0, inferences = 0;
  const auto work = [&](Worker& worker) {
    for (int i = next++; i < grid.count(); i = next++) {
      if (worker.refresh(image, grid.window(i), memory[i], frame)) ++inferences;
    }
  };
  for (size_t i = 1; i < workers_.size() && std::cmp_less(i, grid.count()); ++i) {
    pool_->submit([&, i](int) -> OrderedPool::Finish {
      work(workers_[i]);
      return [] {};
    });
  }
  work(workers_[0]);
  if (pool_) pool_->wait();

  const nn::Plan& plan = workers_[0].session.plan();
  for (const TileMemory& tile : memory) {
    std::vector<FeatureMap> maps;
    const uint8_t* bytes = tile.outputs.data();
    for (int i = 0; i < plan.output_count(); bytes += plan.output(i++).bytes()) {
      maps.emplace_back(plan.output(i), bytes);
    }
    pipeline.take(maps);
  }
  return inferences;
}

}  // namespace ocelli
