#include "host/detect/batch/label_folder.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/base/text.h"

namespace ocelli {

namespace fs = std::filesystem;

LabelFolder::LabelFolder(fs::path folder, std::span<const std::string> labels)
    : folder_(std::move(folder)) {
  // LabelImg looks for the names beside the labels.
  const fs::path names = folder_ / "labels/classes.txt";
  if (!fs::exists(names)) {
    if (fs::exists(names.parent_path()) && !fs::is_empty(names.parent_path())) {
      throw Error("{} holds labels whose classes are unknown: choose another folder",
                  folder_.string());
    }
    write_file(names, fmt::format("{}\n", fmt::join(labels, "\n")));
    return;
  }
  const std::string text = read_text(names);
  if (!std::ranges::equal(lines_of(text), labels, {}, &Line::text)) {
    throw Error("{} lists other classes than this model's: choose another folder", names.string());
  }
}

bool LabelFolder::save(const Source& source, const Image& picture,
                       const FrameResult& result) const {
  const std::string stem = result.from_video ? fmt::format("{}-{:06}", source.stem, result.frame)
                           : source.stem == "classes" ? "classes-image"
                                                      : source.stem;
  const fs::path labels = folder_ / "labels" / (stem + ".txt");
  if (fs::exists(labels)) return false;

  const fs::path original = source.location;
  const fs::path copy =
      folder_ / "images" / (stem + (result.from_video ? ".jpg" : original.extension().string()));
  const std::vector<uint8_t> bytes =
      result.from_video ? encode_image(picture, ".jpg", 95) : read_file(original);
  if (!fs::exists(copy)) {
    write_file(copy, bytes);
  } else if (read_file(copy) != bytes) {
    throw Error("{} is there already, and is another picture than {}", copy.string(), source.name);
  }

  std::string text;
  for (const auto& [box, score, label] : result.detections) {
    text += fmt::format("{} {:.6f} {:.6f} {:.6f} {:.6f}\n", label, box.centre_x() / result.width,
                        box.centre_y() / result.height, box.width() / result.width,
                        box.height() / result.height);
  }
  write_file(labels, text);
  return true;
}

}  // namespace ocelli
