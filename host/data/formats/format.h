// The label formats that Ocelli reads. Each is one file in this folder and one row of the table.
#pragma once

#include <algorithm>
#include <cmath>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/data/draft.h"
#include "host/data/formats/shapes.h"

namespace ocelli::data {

struct LabelFormat {
  const char* name;
  // `start` is the file's first kilobytes, in lower case.
  bool (*recognises)(const Path& file, std::string_view start);
  void (*read)(std::span<const Path> files, Draft& draft);
  std::string_view sidecar_extension = {};  // if each picture has a label file of its own
};

// A file belongs to the first format that recognises it, and of a folder with several formats the
// first is read. So what labelling tools write comes before what people convert it to.
#define OCELLI_LABEL_FORMATS                                                                    \
  kMotChallenge, kCarViews, kCvat, kVoc, kLabelMe, kEdgeImpulse, kLabelStudio, kVia, kCreateMl, \
      kCoco, kCarpk, kKitti, kDota, kYolo, kOpenImages, kCsv, kCo3d
extern const LabelFormat OCELLI_LABEL_FORMATS;

// A LabelFormat::read for a format whose files can be read one at a time.
template <void (*kRead)(const Path&, Draft&)>
void each_file(std::span<const Path> files, Draft& draft) {
  draft.read_each(files, [&](const Path& file) { kRead(file, draft); });
}

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// A picture's stated width or height.
inline int side_from(double pixels) { return std::clamp(pixels, 0.0, 1e9); }

}  // namespace ocelli::data
