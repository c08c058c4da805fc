// The layouts that Ocelli reads. Each knows its own label files by their name and first bytes.
#pragma once

#include <span>
#include <string_view>

#include "host/base/text.h"
#include "host/data/draft.h"

namespace ocelli::data {

struct Layout {
  const char* name;
  // `start` is the file's first kilobytes, in lower case.
  bool (*owns)(const Path& file, std::string_view start);
  void (*read)(std::span<const Path> files, Draft& draft);
  // If each picture has a label file of its own, their extension.
  std::string_view own_files = {};
};

extern const Layout kVoc, kCvat, kCoco, kLabelMe, kEdgeImpulse, kYolo, kTensorFlowCsv, kMot, kCarpk,
    kCo3d, kCarViews;

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// The numbers on the first line, if it holds nothing else.
inline std::vector<double> first_row(std::string_view start) {
  const std::vector<Line> lines = lines_of(start);
  return lines.empty() ? std::vector<double>{} : to_numbers(lines[0].text);
}

}  // namespace ocelli::data
