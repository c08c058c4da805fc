// What was found in one frame, and the lines that report it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/vision/detection.h"
#include "core/vision/tiling.h"
#include "host/detect/batch/firmware_detector.h"

namespace ocelli {

struct FrameResult {
  std::string source;
  bool from_video = false;
  int64_t frame = 0;
  int width = 0, height = 0;
  std::vector<Detection> detections{};
  TileGrid tiles{};
  std::optional<FrameCost> cost{};  // if firmware found it
  double seconds = 0;               // of a video's frame, since its first
};

// "2 car, 1 person", or "nothing".
std::string counts_text(std::span<const Detection> detections, std::span<const std::string> labels);

std::string text_line(const FrameResult& result, std::span<const std::string> labels);
std::string json_line(const FrameResult& result, std::span<const std::string> labels);

}  // namespace ocelli
