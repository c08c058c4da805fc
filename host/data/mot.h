// MOTChallenge sequences: seqinfo.ini, and the rows of det.txt, gt.txt and result files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/vision/detection.h"

namespace ocelli {

struct MotSequence {
  std::filesystem::path folder;
  std::string name;
  int width = 0, height = 0;
  int length = 0;         // frames; 0 if not stated
  double frame_rate = 0;  // 0 if not stated
  std::string image_folder = "img1", image_extension = ".jpg";

  // Frames count from 1.
  std::filesystem::path image(int frame) const;
};

// frame, id, left, top, width, height[, score[, class[, visibility]]]
struct MotRow {
  int frame = 1;  // from 1
  int id = -1;
  Box box;          // left and top as written: no pixel is subtracted
  float score = 1;  // as written, so not always in [0, 1]; in gt.txt, 0 means "do not score"
  int label = -1;   // column 8; -1 if it is absent, or is the x of a position (x, y, z)
  int line = 0;
  bool from_zero = false;  // its file counts frames from 0, so `frame` is 1 above what is written
};

inline constexpr int kMaxMotFrames = 10'000'000;

// Memory is spent on every frame, also an empty one. So this throws if there are very many frames
// for so few rows, as a mistyped number gives. `place` starts the message.
void check_frame_count(int frames, size_t rows, const std::string& place);

// Reads `folder`/seqinfo.ini. The image size must be stated.
MotSequence read_mot_sequence(const std::filesystem::path& folder);

// In the file's order. A row that cannot be understood is an error that names its line.
std::vector<MotRow> read_mot_rows(const std::filesystem::path& file);

// The same from memory; `file` is for messages.
MotSequence parse_mot_sequence(std::string_view text, const std::filesystem::path& file);
std::vector<MotRow> parse_mot_rows(std::string_view text, const std::filesystem::path& file);

}  // namespace ocelli
