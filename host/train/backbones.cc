#include "host/train/backbones.h"

#include <span>

#include "host/base/error.h"

namespace ocelli::train {
namespace {

using enum Activation;

struct Block {
  int expansion, kernel, stride, channels;
  int repeats = 1;  // the repeats have stride 1
};

constexpr Block kMcuNetBlocks[] = {{1, 3, 1, 16},  {3, 7, 2, 24},  {5, 3, 1, 24},  {4, 5, 1, 24},
                                   {5, 7, 2, 40},  {4, 3, 1, 40},  {4, 7, 1, 40},  {3, 7, 2, 80},
                                   {3, 3, 1, 80},  {3, 7, 1, 80},  {4, 3, 1, 96},  {3, 5, 1, 96, 2},
                                   {4, 7, 2, 192}, {3, 7, 1, 192}, {3, 5, 1, 192}, {4, 5, 1, 320}};
constexpr Block kMobileNetBlocks[] = {{1, 3, 1, 16},    {6, 3, 2, 24, 2}, {6, 3, 2, 32, 3},
                                      {6, 3, 2, 64, 4}, {6, 3, 1, 96, 3}, {6, 3, 2, 160, 3},
                                      {6, 3, 1, 320}};
constexpr Block kFomoBlocks[] = {{1, 3, 1, 8}, {6, 3, 2, 8, 2}, {6, 3, 2, 16, 3}};

void add_inverted_residuals(NetworkBuilder& b, int stem, std::span<const Block> blocks) {
  int x = b.conv(0, stem, kRelu6, 3, 2);
  for (const Block& block : blocks) {
    for (int i = 0; i < block.repeats; ++i) {
      const int stride = i == 0 ? block.stride : 1;
      int y = block.expansion > 1 ? b.conv(x, block.expansion * b.channels(x), kRelu6) : x;
      y = b.conv(b.depthwise(y, block.kernel, stride), block.channels, kNone);
      x = stride == 1 && b.channels(x) == block.channels ? b.add(x, y) : y;
    }
  }
}

// A Cortex-M4 does a plain convolution at about a cycle a product, and can pass its rows on at
// once. So a whole frame streams through in little RAM. The stem goes straight to stride 4, as
// anything finer would take most of the cycles.
void add_dense(NetworkBuilder& b) {
  struct Stage {
    int channels, bottleneck, blocks;
  };
  int x = b.conv(0, 16, kRelu6, 5, 4);
  for (const Stage& stage : {Stage{32, 16, 1}, {64, 24, 1}, {96, 56, 2}}) {
    x = b.conv(x, stage.channels, kRelu6, 3, 2);
    for (int i = 0; i < stage.blocks; ++i) {
      x = b.add(x, b.conv(b.conv(x, stage.bottleneck, kRelu6, 3), stage.channels, kNone));
    }
  }
}

void add_resnet18(NetworkBuilder& b) {
  int x = b.max_pool(b.conv(0, 64, kRelu, 7, 2), 3, 2);
  for (const int channels : {64, 64, 128, 128, 256, 256, 512, 512}) {
    const int stride = channels / b.channels(x);
    const int y = b.conv(b.conv(x, channels, kRelu, 3, stride), channels, kNone, 3);
    x = b.add(stride == 1 ? x : b.conv(x, channels, kNone, 1, stride), y, kRelu);
  }
}

}  // namespace

Network make_backbone(Backbone backbone, uint32_t seed) {
  Network network;
  NetworkBuilder builder(network, seed);
  if (backbone == Backbone::kMcuNet) add_inverted_residuals(builder, 32, kMcuNetBlocks);
  if (backbone == Backbone::kMobileNetV2) add_inverted_residuals(builder, 32, kMobileNetBlocks);
  if (backbone == Backbone::kFomo) add_inverted_residuals(builder, 16, kFomoBlocks);
  if (backbone == Backbone::kResNet18) add_resnet18(builder);
  if (backbone == Backbone::kDense) add_dense(builder);
  return network;
}

int feature_layer(const Network& network, int stride) {
  const std::vector<int> strides = network.strides();
  int block_end = 0, any = 0;
  for (int i = 1; i < std::ssize(network.layers) && !network.is_output(i); ++i) {
    const Layer& layer = network.layers[i];
    if (layer.kind == LayerKind::kUpsample || layer.kind == LayerKind::kSpaceToDepth) break;
    if (strides[i] != stride) continue;
    any = i;
    if (layer.kind == LayerKind::kAdd || (layer.has_weights() && layer.activation == kNone))
      block_end = i;
  }
  if (any == 0) {
    throw Error(
        "the starting network has no features at stride {} that can be trained; its layers "
        "must be convolutions, additions and max pools, with ReLU or ReLU6",
        stride);
  }
  return block_end != 0 ? block_end : any;
}

}  // namespace ocelli::train
