// The method wbf on a node: its own boxes and each peer's newest, merged with no geometry.
#pragma once

#include "core/fusion/fuser.h"
#include "core/fusion/wbf.h"

namespace ocelli::node {

class RawFusion {
 public:
  // Source 0 is this camera, and 1 + i the peer in slot i.
  void clear(int source);
  // `detection` is in the pixels of `frame`. Boxes past the capacity are dropped.
  void add(int source, const Detection& detection, fusion::FrameSize frame);

  // Writes the objects in the pixels of `frame`, and returns their number.
  size_t fuse(const fusion::WbfOptions& options, fusion::FrameSize frame,
              Span<fusion::FusedObject> objects);

 private:
  static constexpr size_t kCapacity = 160;

  fusion::WbfBox boxes_[kCapacity];  // in shares of their frames
  size_t count_ = 0;
};

// The same box in a frame of another size.
constexpr Detection rescale(Detection detection, fusion::FrameSize from, fusion::FrameSize to) {
  const float x = static_cast<float>(to.width) / from.width;
  const float y = static_cast<float>(to.height) / from.height;
  const Box& box = detection.box;
  detection.box = {box.x1 * x, box.y1 * y, box.x2 * x, box.y2 * y};
  return detection;
}

}  // namespace ocelli::node
