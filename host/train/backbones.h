// The papers' backbones and ours, with random weights or with timm's.
#pragma once

#include <filesystem>

#include "host/train/job/network.h"

namespace ocelli::train {

enum class Backbone {
  kMcuNet,       // mcunet-in4
  kMobileNetV2,  // without its last 1x1 convolution
  kResNet18,
  kFomo,   // MobileNetV2 at width 0.35, as far as stride 8
  kDense,  // ours, for small objects
};

Network make_backbone(Backbone backbone, uint32_t seed);

// MobileNetV2 or ResNet-18, whichever the file holds, from timm's `model.safetensors`.
Network read_timm(const std::filesystem::path& path);

// Where a head takes the features of `stride` from: the end of the last block of that stride,
// before any head that the network has. Throws Error if there is none.
int feature_layer(const Network& network, int stride);

}  // namespace ocelli::train
