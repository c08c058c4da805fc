// What a Pass asks of the processor. Each lane of a vector holds another image of the batch, so
// every loop is the plain one for a single image, whatever the number of channels or the stride.
#pragma once

#include <cstddef>
#include <cstdint>

#include "host/train/cpu/buffer.h"
#include "host/train/job/network.h"

namespace ocelli::train::cpu {

// A layer's result for the whole batch, as [channel][group of images][y][x][lane] in bfloat16.
// It is stored before its norm and activation, and whoever reads it applies those. That, and the
// short type, save most of the memory traffic, which is what limits a thin network.
struct Map {
  int channels = 0, groups = 0, height = 0, width = 0;
  int64_t pixels = 0;  // of one channel, in all groups

  // The result is clamp(gain * z + shift, low, high), where z is the layer's sum less `centre`.
  uint16_t* z = nullptr;
  const float *centre = nullptr, *gain = nullptr, *shift = nullptr;
  float low = 0, high = 0;

  // With g for the result's gradient, or 0 where it is clamped, z's is gain * g + slope * z +
  // offset.
  uint16_t* g = nullptr;
  bool has_g = false;  // a reader has already left its share
  const float *slope = nullptr, *offset = nullptr;

  // [part][channel][2][lane]: the sums of z and z * z going forward, and of g and g * z going back.
  float* sums = nullptr;
};

// A convolution is 1x1 here. A larger one first has its windows laid out as channels, by a
// kSpaceToDepth step with that kernel.
struct Step {
  LayerKind kind = LayerKind::kInput;
  int kernel = 1, stride = 1, padding = 0;
  const float* weights = nullptr;
  const Map* inputs[2] = {};
  const Map* output = nullptr;
};

// One thread's share of a step.
class Part {
 public:
  Part(int number, int of) : index(number), count(of) {}

  // Zeroed and aligned memory that lasts as long as the part.
  void* take(size_t bytes);

  const int index, count;

 private:
  std::vector<Buffer<std::byte>> taken_;
};

struct Kernels {
  int lanes;
  void (*forward)(const Step& step, Part& part);
  // Adds to the gradient of one input, if that has a `g`, and to the weights', if there are any.
  void (*backward)(const Step& step, int input, float* weight_gradient, Part& part);

  // To and from floats in the map's own order.
  void (*write)(const Map& map, const float* values);
  void (*read)(const Map& map, float* values);
  void (*write_gradient)(const Map& map, const float* values);
};

extern const Kernels kPortableKernels, kAvx2Kernels, kAvx512Kernels;

// Those that this processor can run, fastest first.
std::vector<const Kernels*> supported_kernels();

}  // namespace ocelli::train::cpu
