#include "core/node/raw_fusion.h"

namespace ocelli::node {

void RawFusion::clear(int source) {
  const auto is_from = [&](const fusion::WbfBox& box) { return box.view == source; };
  count_ = std::remove_if(boxes_, boxes_ + count_, is_from) - boxes_;
}

void RawFusion::add(int source, const Detection& detection, fusion::FrameSize frame) {
  // Peers leave room for my own boxes.
  if (count_ >= kCapacity - (source == 0 ? 0 : fusion::kMaxSharedDetections)) return;
  boxes_[count_++] = {rescale(detection, frame, {1, 1}), source};
}

size_t RawFusion::fuse(const fusion::WbfOptions& options, fusion::FrameSize frame,
                       Span<fusion::FusedObject> objects) {
  Detection fused[kCapacity];
  const Span<fusion::WbfBox> boxes(boxes_, count_);
  const size_t count =
      fusion::weighted_boxes_fusion(boxes, options, {fused, std::min(kCapacity, objects.size())});
  for (size_t i = 0; i < count; ++i) {
    objects[i] = {rescale(fused[i], {1, 1}, frame)};
    objects[i].confirmed = true;
  }
  for (const fusion::WbfBox& box : boxes) {
    if (box.cluster >= 0) objects[box.cluster].seen_by |= 1U << box.view;
  }
  clear(0);
  return count;
}

}  // namespace ocelli::node
