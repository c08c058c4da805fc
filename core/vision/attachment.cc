#include "core/vision/attachment.h"

#include <algorithm>

namespace ocelli {

Status Attachment::load(Span<const uint8_t> bytes, Attachment& attachment) {
  const auto* header = reinterpret_cast<const AttachmentHeader*>(bytes.data());
  if (bytes.size() < sizeof *header || header->magic != AttachmentHeader::kMagic) {
    return OCELLI_ERROR(kUnsupported,
                        "the plan describes no detector: run `ocelli import` before compiling");
  }
  if (header->version != AttachmentHeader::kVersion) {
    return OCELLI_ERROR(kUnsupported,
                        "the plan's detector is from another release: compile the model again");
  }
  const Status cut_short =
      OCELLI_ERROR(kCorrupt, "the plan's description of its detector is cut short");
  const uint64_t names_offset = sizeof *header + uint64_t{header->anchor_count} * sizeof(Anchor) +
                                uint64_t{header->label_count} * sizeof(float);
  if (names_offset > bytes.size()) return cut_short;
  const Span<const uint8_t> names = bytes.subspan(names_offset);
  if (static_cast<uint32_t>(std::count(names.begin(), names.end(), 0)) < header->label_count) {
    return cut_short;
  }
  if (!within(header->score_threshold, 0, 1)) {
    return OCELLI_ERROR(kInvalidArgument, "the score threshold must be from 0 to 1");
  }

  attachment.header = header;
  attachment.anchors = {reinterpret_cast<const Anchor*>(header + 1), header->anchor_count};
  attachment.label_sizes = {reinterpret_cast<const float*>(attachment.anchors.end()),
                            header->label_count};
  attachment.names = reinterpret_cast<const char*>(names.data());
  for (const float size : attachment.label_sizes) {
    if (!within(size, 1e-3F, 1e3F)) {
      return OCELLI_ERROR(kInvalidArgument, "a label's relative size must be from 0.001 to 1000");
    }
  }
  return {};
}

const char* Attachment::label_name(int label) const {
  if (label < 0 || static_cast<size_t>(label) >= label_sizes.size()) return nullptr;
  const char* name = names;
  for (; label > 0; ++name) label -= *name == '\0';
  return name;
}

}  // namespace ocelli
