#include "host/eval/tracks.h"

#include <map>
#include <set>

#include "host/base/error.h"
#include "host/base/json.h"
#include "host/base/text.h"
#include "host/data/mot.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

// Since MOT16: a person on a vehicle, a static person, a distractor and a reflection.
const std::set<int> kDistractorClasses = {2, 7, 8, 12};

std::vector<fs::path> track_files(const fs::path& tracks) {
  if (!fs::is_directory(tracks)) return {tracks};
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(tracks)) {
    const fs::path& file = entry.path();
    if (lower_case(file.extension().string()) == ".txt" &&
        !file.filename().string().starts_with('.'))
      files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

std::optional<fs::path> labels_of(const fs::path& labels, const std::string& camera, bool alone) {
  std::vector<fs::path> places = {labels / (camera + ".txt"), labels / camera / "gt" / "gt.txt"};
  if (alone) places.insert(places.end(), {labels, labels / "gt" / "gt.txt"});
  for (const fs::path& file : places) {
    if (fs::is_regular_file(file)) return file;
  }
  return {};
}

// Adds the rows that `keep` accepts.
template <typename Keep>
void add_rows(const fs::path& file, TrackSequence& frames, std::vector<TrackBox> ScoredFrame::*list,
              const Keep& keep) {
  std::set<std::pair<int, int>> seen;
  for (const MotRow& row : read_mot_rows(file)) {
    if (!keep(row)) continue;
    if (row.id < 0)
      throw Error("{}:{}: the id is -1, so these are detections and not tracks", file.string(),
                  row.line);
    if (!seen.emplace(row.frame, row.id).second) {
      throw Error("{}:{}: frame {} has the id {} twice", file.string(), row.line, row.frame,
                  row.id);
    }
    if (row.frame > std::ssize(frames)) frames.resize(row.frame);
    (frames[row.frame - 1].*list).push_back({row.id, row.box});
  }
}

TrackSequence read_sequence(const fs::path& tracks, const fs::path& labels, float min_score) {
  if (fs::equivalent(tracks, labels))
    throw Error("{} is both the tracks and the labels", labels.string());
  TrackSequence frames;
  std::map<int, std::vector<TrackBox>> distractors;
  add_rows(labels, frames, &ScoredFrame::truth, [&](const MotRow& row) {
    if (row.score == 0 && kDistractorClasses.contains(row.label))
      distractors[row.frame].push_back({row.id, row.box});
    return row.score != 0;
  });
  add_rows(tracks, frames, &ScoredFrame::found,
           [&](const MotRow& row) { return row.score > min_score || row.score < 0; });
  for (const auto& [frame, boxes] : distractors) {
    if (frame <= std::ssize(frames)) drop_distracted(frames[frame - 1], boxes);
  }
  return frames;
}

using Sequences = std::map<std::string, TrackSequence>;

LineScore score_given_line(const std::string& text, const Sequences& cameras) {
  const std::vector<std::string> parts = csv_fields(text, ':');
  const std::vector<double> n = parts.size() == 3 ? to_numbers(parts[2]) : std::vector<double>();
  if (n.size() != 4 || (n[0] == n[2] && n[1] == n[3])) {
    throw Error("'{}' is not of the form CAMERA:NAME:x1,y1,x2,y2, with two different points",
                excerpt(text));
  }
  const auto camera = cameras.find(parts[0]);
  if (camera == cameras.end())
    throw Error("there are no tracks and labels of a camera '{}'", excerpt(parts[0]));
  const auto point = [&](int i) {
    return Point{static_cast<float>(n[i]), static_cast<float>(n[i + 1])};
  };
  return {parts[0], parts[1],
          count_passages(camera->second, &ScoredFrame::truth, point(0), point(2)),
          count_passages(camera->second, &ScoredFrame::found, point(0), point(2))};
}

// A line that several cameras draw is judged in the first of them that has labels.
void score_counted_lines(const Json& summary, const Sequences& cameras,
                         std::vector<LineScore>& lines) {
  for (const Json& place : summary.at("places")) {
    for (const Json& drawing : place.at("drawings")) {
      const auto camera = cameras.find(drawing.at("camera"));
      const Json& points = drawing.at("points");
      if (camera == cameras.end() || points.size() != 2) continue;
      const auto point = [&](int i) { return Point{points[i].at(0), points[i].at(1)}; };
      lines.push_back({camera->first,
                       place.at("name"),
                       count_passages(camera->second, &ScoredFrame::truth, point(0), point(1)),
                       {place.at("in"), place.at("out")}});
      break;
    }
  }
}

// Reads what a run of `count` or `fuse` says of itself. Returns how many frames it took one of.
int read_summary(const fs::path& file, const Sequences& cameras,
                 std::vector<LineScore>& lines) try {
  if (!fs::exists(file)) return 1;
  const Json summary = Json::parse(read_text(file));
  if (!summary.is_object() || summary.value("generator", "") != "Ocelli") return 1;
  score_counted_lines(summary, cameras, lines);
  return std::max(summary.value("every", 1), 1);
} catch (const Json::exception& error) {
  throw Error("{}: it is damaged, so count again: {}", file.string(), error.what());
}

}  // namespace

bool holds_tracks(const fs::path& path) {
  return fs::is_directory(path) ? !track_files(path).empty()
                                : lower_case(path.extension().string()) == ".txt";
}

TrackEvaluation evaluate_tracks(const fs::path& tracks, const fs::path& labels,
                                const TrackEvalOptions& options) {
  if (!fs::exists(tracks)) throw Error("{}: no such file", tracks.string());
  TrackEvaluation result;
  Sequences cameras;
  const std::vector<fs::path> files = track_files(tracks);
  for (const fs::path& file : files) {
    if (const auto truth = labels_of(labels, file.stem(), files.size() == 1)) {
      cameras[file.stem()] = read_sequence(file, *truth, options.min_score);
    } else {
      result.unlabelled.push_back(file.stem());
    }
  }
  if (cameras.empty()) {
    throw Error("{0} has no labels for {1}: give a folder with {1}.txt or {1}/gt/gt.txt",
                labels.string(), files.at(0).stem().string());
  }
  const fs::path folder = fs::is_directory(tracks) ? tracks : tracks.parent_path();
  const int run_every = read_summary(folder / "summary.json", cameras, result.lines);
  if (!options.lines.empty()) result.lines.clear();
  for (const std::string& line : options.lines)
    result.lines.push_back(score_given_line(line, cameras));

  std::vector<TrackSequence> sequences;
  for (auto& [name, frames] : cameras) sequences.push_back(std::move(frames));
  if (options.separate) separate_identities(sequences);
  if (options.renew_ids) renew_returning_identities(sequences);
  const size_t every = options.every > 0 ? options.every : run_every;
  for (size_t camera = 0; const auto& entry : cameras) {
    TrackSequence& frames = sequences[camera++];
    for (size_t i = 0; i < frames.size(); ++i) {
      if (i % every != 0) frames[i] = {};
    }
    result.cameras.emplace_back(entry.first, score_tracks({&frames, 1}));
  }
  result.all = sequences.size() == 1 ? result.cameras[0].second : score_tracks(sequences);
  return result;
}

int64_t TrackEvaluation::passages() const {
  int64_t sum = 0;
  for (const LineScore& line : lines) sum += line.truth.in + line.truth.out;
  return sum;
}

int64_t TrackEvaluation::miscounts() const {
  int64_t sum = 0;
  for (const LineScore& line : lines) {
    sum += std::abs(int64_t{line.found.in} - line.truth.in) +
           std::abs(int64_t{line.found.out} - line.truth.out);
  }
  return sum;
}

std::optional<double> TrackEvaluation::count_error() const {
  if (passages() == 0) return {};
  return static_cast<double>(miscounts()) / static_cast<double>(passages());
}

}  // namespace ocelli
