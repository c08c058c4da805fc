// Tells a user who asked for a board's result that the search for small objects finds far more.
#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "host/detect/detector.h"

namespace ocelli {

// Safe to use from several threads.
class TilingAdvice {
 public:
  // It does nothing unless `options` ask for the whole frame or for a board's result.
  TilingAdvice(const Detector& detector, const DetectOptions& options);

  // Takes each frame with what was found in it. Only the first, second, fourth, eighth and so on
  // are searched, so that the advice costs next to nothing.
  void take(const ImageView& image, std::span<const Detection> found);

  // A sentence, if there is something to say.
  std::optional<std::string> text() const;

 private:
  std::optional<Detector> detector_;
  float threshold_;
  mutable std::mutex mutex_;
  uint64_t frames_ = 0;
  int searched_ = 0;
  int64_t found_ = 0;
  std::vector<float> sizes_;  // of the objects that the search found
};

}  // namespace ocelli
