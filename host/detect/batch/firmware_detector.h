// The detector as firmware in QEMU: what a board would find in a frame, and at what cost.
#pragma once

#include <cstdint>
#include <vector>

#include "host/detect/detector.h"
#include "host/toolchain/emulator/emulator.h"

namespace ocelli {

struct FrameCost {
  Cost whole, network;   // of the frame, and of one inference on a tensor that is ready
  size_t ram_bytes = 0;  // all but the frame and the detections
};

struct FirmwareFrame {
  std::vector<Detection> detections;
  TileGrid tiles;
  FrameCost cost;
};

class FirmwareDetector {
 public:
  FirmwareDetector(const Graph& model, Target target);

  // Each frame boots a machine of its own, so threads may call this at once.
  FirmwareFrame detect(const ImageView& image, const DetectOptions& options = {}) const;

 private:
  Target target_;
  TilingPrior prior_;
  std::vector<uint8_t> plan_;
};

}  // namespace ocelli
