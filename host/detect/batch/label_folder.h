// Detections saved as a YOLO data set, for a person to correct and `ocelli train` to read.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <span>
#include <string>

#include "host/base/output_lock.h"
#include "host/detect/batch/frame_result.h"
#include "host/detect/batch/sources.h"
#include "host/media/image.h"

namespace ocelli {

class LabelFolder {
 public:
  // Throws Error if the folder holds labels for other classes, or another run is writing to it.
  LabelFolder(std::filesystem::path folder, std::span<const std::string> labels);

  // Writes the picture to images/ and its boxes to labels/. If its name is taken by another
  // picture, it gets a new one. The labels of a picture that is there already may have been
  // corrected, so they stay; then this returns false. Threads may call it at once.
  bool save(const Source& source, const Image& picture, const FrameResult& result);

 private:
  std::filesystem::path folder_;
  std::optional<OutputLock> lock_;
  std::mutex mutex_;
  // The files in images/ and labels/, by stem in lower case, since the folder may be a memory card.
  std::map<std::string, std::filesystem::path> pictures_, label_files_;
};

}  // namespace ocelli
