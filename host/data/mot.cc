#include "host/data/mot.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "host/base/error.h"
#include "host/base/text.h"

namespace ocelli {
namespace {

constexpr double kMaxPixels = 1e6;
constexpr int kMaxSparseFrames = 1'000'000;  // eleven hours at 25 frames a second
constexpr int kMaxFramesPerRow = 100;

bool is_whole(double value, double low, double high) {
  return value >= low && value <= high && value == std::floor(value);
}

// A number, or a fraction such as 30000/1001, as FFmpeg writes frame rates.
std::optional<double> to_ratio(std::string_view text) {
  const size_t slash = text.find('/');
  if (slash == std::string_view::npos) return to_number(text);
  const auto above = to_number(text.substr(0, slash)), below = to_number(text.substr(slash + 1));
  return above && below > 0 ? std::optional(*above / *below) : std::nullopt;
}

}  // namespace

void check_frame_count(int frames, size_t rows, const std::string& place) {
  if (frames <= kMaxSparseFrames || rows >= static_cast<size_t>(frames / kMaxFramesPerRow)) return;
  throw Error(
      "{}: frame {} is too late for {} rows. Past frame {} there must be a row for every {} "
      "frames; number the frames from 1, or cut the sequence into parts",
      place, frames, rows, kMaxSparseFrames, kMaxFramesPerRow);
}

std::filesystem::path MotSequence::image(int frame) const {
  return folder / image_folder / fmt::format("{:06}{}", frame, image_extension);
}

MotSequence parse_mot_sequence(std::string_view text, const std::filesystem::path& file) {
  std::map<std::string, std::string> values;
  for (const Line& line : lines_of(text)) {
    const size_t equals = line.text.find_first_of("=:");
    if (equals == std::string_view::npos) continue;
    std::string_view value = line.text.substr(equals + 1);
    value = value.substr(0, std::min(value.find(" ;"), value.find(" #")));
    values[lower_case(trimmed(line.text.substr(0, equals)))] = csv_fields(value, '\n').front();
  }
  const auto number = [&](const char* key, bool required, double limit) {
    const std::string& value = values[lower_case(key)];
    if (value.empty() && !required) return 0.0;
    if (value.empty()) throw Error("{}: {} is missing", file.string(), key);
    const double result = to_ratio(value).value_or(-1);
    if (result < (required ? 1 : 0) || result > limit) {
      throw Error("{}: {} is '{}', but must be a positive number up to {:.0f}", file.string(), key,
                  excerpt(value), limit);
    }
    return result;
  };
  MotSequence sequence;
  sequence.folder = file.parent_path();
  sequence.name = values["name"];
  sequence.width = static_cast<int>(number("imWidth", true, kMaxPixels));
  sequence.height = static_cast<int>(number("imHeight", true, kMaxPixels));
  sequence.length = static_cast<int>(number("seqLength", false, kMaxMotFrames));
  sequence.frame_rate = number("frameRate", false, 10'000);
  if (!values["imdir"].empty()) sequence.image_folder = values["imdir"];
  if (!values["imext"].empty()) sequence.image_extension = values["imext"];
  return sequence;
}

std::vector<MotRow> parse_mot_rows(std::string_view text, const std::filesystem::path& file) {
  std::vector<MotRow> rows;
  for (const Line& line : lines_of(text)) {
    const auto fail = [&](std::string_view cause) {
      return Error("{}:{}: {}: '{}'", file.string(), line.number, cause, excerpt(line.text));
    };
    const std::vector<double> n = to_numbers(line.text);
    if (n.size() < 6) {
      const bool heading = rows.empty() && (lower_case(line.text).find("frame") < 3 ||
                                            line.text.starts_with("sep="));
      if (heading || line.text.starts_with('#')) continue;
      throw fail(
          "expected the numbers frame, id, left, top, width, height, score, with no thousands "
          "separator");
    }
    if (!is_whole(n[0], 0, kMaxMotFrames)) {
      throw fail(fmt::format("the frame must be a whole number from 0 to {}", kMaxMotFrames));
    }
    if (!is_whole(n[1], -1, INT32_MAX)) throw fail("the id must be a whole number from -1");
    if (std::any_of(n.begin() + 2, n.begin() + std::min<size_t>(n.size(), 7),
                    [](double value) { return std::abs(value) > kMaxPixels; })) {
      throw fail("the box or score is beyond a million");
    }
    MotRow& row = rows.emplace_back();
    row.frame = static_cast<int>(n[0]);
    row.id = static_cast<int>(n[1]);
    row.box = {static_cast<float>(n[2]), static_cast<float>(n[3]), static_cast<float>(n[2] + n[4]),
               static_cast<float>(n[3] + n[5])};
    if (n.size() > 6) row.score = static_cast<float>(n[6]);
    // In ten columns the last three are a position, unless z is unset.
    const bool has_class = n.size() > 7 && (n.size() < 10 || n[9] == -1);
    if (has_class && is_whole(n[7], 0, INT16_MAX)) row.label = static_cast<int>(n[7]);
    row.line = line.number;
  }
  if (rows.empty()) return rows;
  const auto [first, last] = std::ranges::minmax(rows, {}, &MotRow::frame);
  check_frame_count(last.frame, rows.size(), fmt::format("{}:{}", file.string(), last.line));
  for (MotRow& row : rows) {
    row.from_zero = first.frame == 0;
    row.frame += row.from_zero;
  }
  return rows;
}

MotSequence read_mot_sequence(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / "seqinfo.ini";
  return parse_mot_sequence(read_text(file), file);
}

std::vector<MotRow> read_mot_rows(const std::filesystem::path& file) {
  return parse_mot_rows(read_text(file), file);
}

}  // namespace ocelli
