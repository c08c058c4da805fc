// A node's detector, which follows its file.
#pragma once

#include <array>
#include <filesystem>
#include <functional>

#include "host/base/log.h"
#include "host/detect/detector.h"
#include "host/media/image.h"

namespace ocelli::fleet {

// As node::Model wants them: each ends in a zero byte.
std::string packed_labels(const std::vector<std::string>& labels);

class ModelFile {
 public:
  // Throws Error if the node cannot work with these labels.
  using Check = std::function<void(const std::vector<std::string>& labels)>;

  // Throws Error if the model is bad.
  ModelFile(std::filesystem::path path, const DetectOptions& options, Log log);

  // Takes up a file that has been replaced and was the same at the call before. If that is bad,
  // it says why and keeps the model in use.
  void refresh(const Check& check);

  // A search for small objects goes only as far as `seconds` allows.
  std::vector<Detection> detect(const Image& frame, double seconds) {
    options_.frame_seconds = seconds;
    return detector_->detect(frame.view(), options_);
  }
  const std::vector<std::string>& labels() const { return detector_->description().labels; }

 private:
  using Stamp = std::array<int64_t, 4>;

  Stamp stamp() const;
  std::unique_ptr<Detector> load() const;

  std::filesystem::path path_;
  DetectOptions options_;
  Log log_;
  Stamp seen_ = stamp(), tried_ = seen_;
  std::unique_ptr<Detector> detector_ = load();
};

}  // namespace ocelli::fleet
