#include "host/detect/batch/label_folder.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/base/text.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

// High enough that a model trained on the frames sees what the camera saw.
constexpr int kFrameJpegQuality = 95;

std::map<std::string, fs::path> files_by_stem(const fs::path& folder) {
  std::map<std::string, fs::path> files;
  std::error_code absent;
  for (const fs::path& file : fs::recursive_directory_iterator(folder, absent)) {
    if (fs::is_directory(file)) continue;
    files[lower_case(file.lexically_relative(folder).replace_extension().string())] = file;
  }
  return files;
}

std::string yolo_rows(const FrameResult& result) {
  std::string text;
  for (const auto& [box, score, label] : result.detections) {
    text += fmt::format("{} {:.6f} {:.6f} {:.6f} {:.6f}\n", label, box.centre_x() / result.width,
                        box.centre_y() / result.height, box.width() / result.width,
                        box.height() / result.height);
  }
  return text;
}

}  // namespace

LabelFolder::LabelFolder(fs::path folder, std::span<const std::string> labels)
    : folder_(std::move(folder)) {
  // LabelImg looks for the names beside the labels.
  const fs::path names = folder_ / "labels/classes.txt";
  make_folder_of(names);
  lock_.emplace(names);
  if (fs::exists(names)) {
    const std::string text = read_text(names);
    if (!std::ranges::equal(lines_of(text), labels, {}, &Line::text)) {
      throw Error("{} lists other classes than this model's: choose another folder",
                  names.string());
    }
  } else if (fs::is_empty(names.parent_path())) {
    write_file(names, fmt::format("{}\n", fmt::join(labels, "\n")));
  } else {
    throw Error("{} holds labels whose classes are unknown: choose another folder",
                folder_.string());
  }
  pictures_ = files_by_stem(folder_ / "images");
  label_files_ = files_by_stem(folder_ / "labels");
}

bool LabelFolder::save(const Source& source, const Image& picture, const FrameResult& result) {
  const fs::path original = source.location;
  const std::string extension = result.from_video ? ".jpg" : original.extension().string();
  const std::vector<uint8_t> bytes =
      result.from_video ? encode_image(picture, extension, kFrameJpegQuality) : read_file(original);

  const std::lock_guard one_at_a_time(mutex_);
  for (int namesake = 1;; ++namesake) {
    // The frame's number stays last, so that a video's frames are still seen to be one sequence.
    const std::string stem = source.stem + (namesake > 1 ? fmt::format("-{}", namesake) : "") +
                             (result.from_video ? fmt::format("-{:06}", result.frame) : "");
    const std::string key = lower_case(stem);
    const auto there = pictures_.find(key);
    const bool is_new = there == pictures_.end(), has_labels = label_files_.contains(key);
    const bool is_taken =
        is_new ? has_labels
               : fs::file_size(there->second) != bytes.size() || read_file(there->second) != bytes;
    if (is_taken) continue;
    if (has_labels) return false;
    if (is_new) write_file(pictures_[key] = folder_ / "images" / (stem + extension), bytes);
    write_file(label_files_[key] = folder_ / "labels" / (stem + ".txt"), yolo_rows(result));
    return true;
  }
}

}  // namespace ocelli
