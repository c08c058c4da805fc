// Scores files of tracks, and the counts made from them, against MOTChallenge labels.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "host/eval/passages.h"

namespace ocelli {

struct TrackEvalOptions {
  float min_score = 0.25F;  // rows at or below it are left out. A negative score means "unknown"
  int every = 0;            // score one frame in this many; 0 is as the run says, or else 1
  bool separate = false;    // see separate_identities()
  bool renew_ids = false;   // see renew_returning_identities()
  std::vector<std::string> lines{};  // CAMERA:NAME:x,y,x,y. Passages are then taken from the tracks
};

struct LineScore {
  std::string camera, name;
  fusion::Counts truth, found;
};

struct TrackEvaluation {
  std::vector<std::pair<std::string, TrackScores>> cameras;
  TrackScores all;
  std::vector<LineScore> lines;
  std::vector<std::string> unlabelled;  // cameras

  int64_t passages() const;
  int64_t miscounts() const;  // summed over lines and directions
  // Miscounts as a share of the true passages, if there are any.
  std::optional<double> count_error() const;
};

// Whether `path` is a file of tracks or a folder of them.
bool holds_tracks(const std::filesystem::path& path);

// `tracks` is CAMERA.txt or a folder of those, and `labels` is one file or a folder with CAMERA.txt
// or CAMERA/gt/gt.txt. Without `options.lines`, the lines and counts are those in the folder's
// summary.json.
TrackEvaluation evaluate_tracks(const std::filesystem::path& tracks,
                                const std::filesystem::path& labels,
                                const TrackEvalOptions& options);

std::string to_text(const TrackEvaluation& evaluation);
std::string to_json(const TrackEvaluation& evaluation);

}  // namespace ocelli
