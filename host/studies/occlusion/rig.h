// Cameras that look at the same things, made from a data set, and their pictures with Cutout.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "host/data/dataset.h"
#include "host/media/image.h"

namespace ocelli::occlusion {

enum class RigKind : uint8_t {
  kCameras,  // each group is the footage of one of several synchronised cameras
  kAround,   // each group is one object; neighbouring views of it stand for the cameras
  kWarped,   // single pictures, seen through three small, fixed, synthetic changes of viewpoint
};

// Where a picture's corners land, clockwise from the top left, as x and y in shares of the frame.
using Corners = std::array<std::array<float, 2>, 4>;
inline constexpr Corners kUnwarped{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};

struct Camera {
  Corners corners = kUnwarped;
  std::vector<Sample> sources;  // one for each moment
  Dataset truth;                // the same, as this camera sees them in the rig's frame
};

struct Moment {
  int fold = 0;        // 0 or 1. Whatever learns from labels is scored on the fold it has not seen
  bool scored = true;  // of footage, only the second half is
};

// All boxes are in one frame of `width` by `height`, to which every picture is thought stretched.
struct Rig {
  RigKind kind = RigKind::kCameras;
  int width = 640, height = 480;
  double frame_rate = 1;  // of footage; 1 suits sparse frames at unknown intervals
  uint32_t seed = 0;
  std::vector<Camera> cameras;
  std::vector<Moment> moments;

  // The ways of casting cameras as views 1 to `views`. Real cameras take each part in turn.
  std::vector<std::vector<size_t>> castings(size_t views) const;
};

// A small set is gone through several times, with other squares, and a large one is sampled.
Rig make_rig(RigKind kind, const Dataset& dataset, uint32_t seed);

// The paper's Cutout: a square of `rate` times the box's area, placed in the box by `x` and `y`
// from 0 to 1, and clipped to it.
Box cutout(const Box& box, float rate, float x, float y);

// What the camera sees at that moment, at a modest size.
Image clear_picture(const Rig& rig, size_t camera, size_t moment);

// The same with a black square on each object. The square's place does not depend on the rate.
Image occluded(Image picture, const Rig& rig, size_t camera, size_t moment, float rate);

Box scaled(const Box& box, float x, float y);

}  // namespace ocelli::occlusion
