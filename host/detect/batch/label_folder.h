// Detections saved as a YOLO data set, for a person to correct and `ocelli train` to read.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "host/detect/batch/frame_result.h"
#include "host/detect/batch/sources.h"
#include "host/media/image.h"

namespace ocelli {

class LabelFolder {
 public:
  // Throws Error if the folder holds labels for other classes.
  LabelFolder(std::filesystem::path folder, std::span<const std::string> labels);

  // Writes the picture to images/ and its boxes to labels/. Labels that are there already may have
  // been corrected, so they stay; then this returns false. Threads may call it at once.
  bool save(const Source& source, const Image& picture, const FrameResult& result) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace ocelli
