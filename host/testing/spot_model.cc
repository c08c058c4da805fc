#include "host/testing/spot_model.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "host/testing/builder.h"

namespace ocelli::testing {

Graph spot_model(float object_size) {
  constexpr int kStride = 2;
  GraphBuilder builder;
  const Quantization level = {1 / 255.0F, -128};
  const int image = builder.input({1, 64, 64, 3}, level);

  // The logit is 12 x the mean level around a cell, less 6: positive only near a square's middle.
  constexpr int kTaps = kSpotSize * kSpotSize * 3;
  const float weight = 12.0F / kTaps;
  const QuantizedFilter brightness = {{1, kSpotSize, kSpotSize, 3},
                                      std::vector<int8_t>(kTaps, 1),
                                      {weight},
                                      {static_cast<int32_t>(-6 / (weight * level.scale))}};
  const WindowOptions strided = {.stride_y = kStride, .stride_x = kStride};
  const int logits = builder.conv(image, brightness, {1 / 16.0F, 0}, strided);

  // Every box is a square of kSpotSize. Softplus is all but the identity that far out.
  const QuantizedFilter constant = {
      {4, 1, 1, 1}, {0, 0, 0, 0}, {1}, std::vector<int32_t>(4, 16 * kSpotSize / 2 / kStride)};
  const int boxes = builder.conv(logits, constant, {1 / 16.0F, 0});

  Graph model = builder.finish({boxes, logits});
  // Written out, so that these tests also prove that version 1 of the metadata still opens.
  const std::string tiling =
      fmt::format(R"(,"tiling":{{"target_size":{},"object_size":{},"overlap":1.5,"estimate":false,)"
                  R"("object_metres":0,"field_of_view":0}})",
                  kSpotSize, object_size);
  model.metadata["ocelli.detector"] =
      R"({"version":1,"head":"anchor-free","labels":["spot"],"score_threshold":0.9,"nms_iou":0.2,)"
      R"("preprocessing":{"fit":"stretch","mean":[0,0,0],"deviation":[1,1,1],"padding":114})" +
      (object_size > 0 ? tiling : "") + "}";
  return model;
}

std::vector<uint8_t> spot_frame(int x, int y) {
  constexpr int kSide = 64, kHalf = kSpotSize / 2;
  std::vector<uint8_t> pixels(3 * kSide * kSide);
  for (int row = y - kHalf; row < y + kHalf; ++row) {
    std::fill_n(&pixels[3 * (row * kSide + x - kHalf)], 3 * kSpotSize, 255);
  }
  return pixels;
}

SpotPicture::SpotPicture(int columns, int rows, int size, int spacing, uint32_t seed)
    : width(columns), height(rows), pixels(size_t{3} * columns * rows) {
  std::mt19937 random(seed);
  for (int top = 0; top + spacing <= height; top += spacing) {
    for (int left = 0; left + spacing <= width; left += spacing) {
      const int x = left + size / 2 + random() % (spacing - 2 * size + 1);
      const int y = top + size / 2 + random() % (spacing - 2 * size + 1);
      spots.push_back({1.0F * x, 1.0F * y, 1.0F * x + size, 1.0F * y + size});
      for (int row = y; row < y + size; ++row) {
        std::fill_n(&pixels[(size_t{1} * row * width + x) * 3], 3 * size, 255);
      }
    }
  }
}

}  // namespace ocelli::testing
