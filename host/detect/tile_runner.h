// Runs the network on the tiles of a frame: on several threads, and in a video only on the tiles
// whose pixels have changed.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "core/vision/pipeline.h"
#include "host/base/ordered_pool.h"
#include "host/toolchain/compiler/session.h"

namespace ocelli {

// What one tile gave when the network last ran on it.
struct TileMemory {
  std::vector<uint8_t> outputs;  // joined; empty before the first run
  std::vector<int32_t> patches;  // the input's sum over each patch, at that time
  int64_t frame = 0;
};

class TileRunner {
 public:
  TileRunner(const Session& session, const Preprocessing& preprocessing, int threads);

  // Takes `pipeline`, which has been started on `image`, to its end. `memory` belongs to that grid
  // of tiles, and lasts from frame to frame of a video. Returns how often the network ran.
  int run(Pipeline& pipeline, const ImageView& image, std::vector<TileMemory>& memory,
          int64_t frame);

 private:
  struct Worker {
    Session session;
    Preprocessor preprocessor{};
    std::vector<uint8_t> input{};

    bool refresh(const ImageView& image, const Box& window, TileMemory& tile, int64_t frame);
  };

  std::deque<Worker> workers_;
  std::unique_ptr<OrderedPool> pool_;  // none for one thread
};

}  // namespace ocelli
