#include "core/vision/head.h"

#include "core/vision/spec.h"

namespace ocelli {

Status validate(const Head& head, Span<const FeatureMap> outputs) {
  if (head.label_count < 1)
    return OCELLI_ERROR(kInvalidArgument, "a detector needs at least one label");
  if (!within(head.nms_iou, 0, 1)) {
    return OCELLI_ERROR(kInvalidArgument, "the NMS IoU must be from 0 to 1");
  }
  if (outputs.empty() || outputs.size() > Head::kMaxOutputs) {
    return OCELLI_ERROR(kInvalidArgument, "a detector must have from 1 to 12 outputs");
  }
  for (const FeatureMap& map : outputs) {
    if (!map.is_readable())
      return OCELLI_ERROR(kInvalidArgument, "outputs must be int8, uint8 or float32");
  }
  const HeadTraits* traits = find_traits(head.kind);
  if (traits == nullptr) return OCELLI_ERROR(kInvalidArgument, "the head is unknown");
  return traits->validate(head, outputs);
}

}  // namespace ocelli
