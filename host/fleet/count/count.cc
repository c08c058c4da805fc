#include "host/fleet/count/count.h"

#include <fmt/format.h>

#include <cmath>
#include <future>
#include <set>

#include "host/base/error.h"
#include "host/base/ordered_pool.h"
#include "host/base/progress.h"
#include "host/base/text.h"
#include "host/data/dataset.h"
#include "host/fleet/count/editor.h"
#include "host/fleet/count/footage.h"
#include "host/fleet/transport/waiting.h"

namespace ocelli::counting {
namespace {

namespace fs = std::filesystem;

struct NamedSource {
  std::string name, location;
};

// A stream's address may hold a password, so it never gives the name.
NamedSource name_source(const std::string& text, size_t index) {
  const size_t equals = text.find('=');
  std::error_code ignored;
  if (equals > 0 && equals < text.find_first_of("/:") && !fs::exists(text, ignored)) {
    return {text.substr(0, equals), text.substr(equals + 1)};
  }
  if (is_live(text)) return {fmt::format("cam{}", index + 1), text};
  if (!fs::is_directory(text)) return {fs::path(text).stem(), text};
  return {(fs::absolute(text) / "").lexically_normal().parent_path().filename(), text};
}

struct DetectedPicture : Picture {
  std::vector<Detection> detections;
};

// One camera's footage and detector. While a frame is tracked, the next is detected and the one
// after it decoded.
class Feed {
 public:
  Feed(const std::string& source, const Detector& detector, const CountOptions& options,
       const fs::path& output)
      : footage_(source, options.fps, output),
        detector_(detector),
        detect_(options.detect),
        every_(options.every) {
    detect_.same_scene = true;
    if (is_live(source)) detect_.frame_seconds = every_ / footage_.fps();
    detect_.threads =
        std::max<int>(available_threads() / static_cast<int>(options.sources.size()), 1);
    const std::vector<std::string>& labels = detector.description().labels;
    for (const std::string& name : options.classes) {
      const std::optional<int32_t> label = find_label(labels, name);
      if (!label)
        throw Error("the model has no class \"{}\"; it has {}", name, fmt::join(labels, ", "));
      wanted_.insert(*label);
    }
  }

  // Moves on to the next frame. The first call gives the first.
  void advance() {
    current = next_.valid() ? next_.get() : detect(footage_.take(0));
    if (current) next_ = std::async(std::launch::async, [this] { return detect(decoded_.get()); });
  }

  // Not while frames are being taken.
  const Footage& footage() const {
    if (next_.valid()) next_.wait();
    if (decoded_.valid()) decoded_.wait();
    return footage_;
  }

  std::optional<DetectedPicture> current;  // nothing at the end
  std::map<int64_t, Image> undrawn;        // of a stream, which cannot be read twice

 private:
  std::optional<DetectedPicture> detect(std::optional<Picture> picture) {
    if (!picture) return {};
    decoded_ = std::async(std::launch::async, &Footage::take, &footage_, picture->number + every_);
    std::vector<Detection> found = detector_.detect(picture->image.view(), detect_);
    std::erase_if(
        found, [&](const Detection& d) { return !wanted_.empty() && !wanted_.contains(d.label); });
    return DetectedPicture{std::move(*picture), std::move(found)};
  }

  Footage footage_;
  Detector detector_;
  DetectOptions detect_;
  int every_;
  std::set<int32_t> wanted_;
  // Last, because their threads use the others.
  std::future<std::optional<Picture>> decoded_;
  std::future<std::optional<DetectedPicture>> next_;
};

// Tracks come out later than their pictures, so those of a file are read a second time.
std::function<Image(int64_t)> reread(const std::string& source, double fps,
                                     const fs::path& output) {
  return [footage = std::make_shared<Footage>(source, fps, output)](int64_t number) {
    std::optional<Picture> picture = footage->take(number);
    if (!picture) return Image(footage->first());
    return std::move(picture->image);
  };
}

int64_t local_time_now() {
  const std::time_t now = std::time(nullptr);
  std::tm local = {};
  return timegm(localtime_r(&now, &local));
}

class Cameras {
 public:
  Cameras(const Detector& detector, const CountOptions& options, const RunOptions& run)
      : run_(run) {
    setup.labels = detector.description().labels;
    setup.has_classes = setup.labels.size() > 1;
    setup.every = options.every;
    for (const std::string& text : options.sources)
      add(name_source(text, feeds_.size()), detector, options);
    setup.site.hindsight = live ? 0 : fusion::kRecordedHindsight;
    // A model whose scores run low would otherwise have no objects.
    float& object_score = setup.site.fuser.object_score;
    object_score = std::min(object_score, detector.description().score_threshold);
    configure(setup, run);
  }

  void play(Run& run) {
    Progress progress("Counting", live ? 0 : frames_);
    for (Feed& feed : feeds_) feed.advance();
    while (!fleet::stop_requested()) {
      int64_t now = INT64_MAX;
      for (size_t i = 0; i < feeds_.size(); ++i) now = std::min(now, milliseconds(i));
      if (now == INT64_MAX) break;
      std::vector<Shot> shots;
      for (size_t i = 0; i < feeds_.size(); ++i) {
        if (milliseconds(i) == now) shots.push_back(take(i));
      }
      progress.advance(std::ssize(shots));
      run.push(static_cast<double>(now) / 1000, std::move(shots));
    }
  }

  std::vector<std::string> problems() const {
    std::vector<std::string> all;
    for (const Feed& feed : feeds_)
      std::ranges::copy(feed.footage().problems(), std::back_inserter(all));
    if (!live && fleet::stop_requested())
      all.emplace_back("The run was stopped before the end of the footage");
    return all;
  }

  Setup setup;
  bool live = false;

 private:
  void add(const NamedSource& source, const Detector& detector, const CountOptions& options) {
    if (feeds_.empty()) live = is_live(source.location);
    if (live != is_live(source.location))
      throw Error("files and live streams share no clock, so count them in separate runs");
    Feed& feed = feeds_.emplace_back(source.location, detector, options, run_.output);
    const Footage& footage = feed.footage();
    Camera camera = {{source.name, {footage.first().width, footage.first().height}},
                     footage.fps() / options.every,
                     0,
                     footage.first()};
    if (live) {
      if (!setup.clock) setup.clock = local_time_now(), opened_us_ = fleet::now_us();
      camera.start = static_cast<double>(fleet::now_us() - opened_us_) / 1e6;
      camera.picture = [&feed](int64_t number) {
        return std::move(feed.undrawn.extract(number).mapped());
      };
    } else if (run_.draw) {
      camera.picture = reread(source.location, options.fps, run_.output);
    }
    if (!footage.knows_fps())
      setup.notes.push_back(
          source.name + " states no frame rate, so pictures are taken as 1 s apart; --fps sets it");
    std::ranges::copy(footage.skipped(), std::back_inserter(setup.notes));
    for (const fs::path& file : footage.files()) setup.inputs.add(file);
    frames_ += (footage.frames() + options.every - 1) / options.every;
    setup.cameras.push_back(std::move(camera));
  }

  int64_t milliseconds(size_t camera) const {
    const std::optional<DetectedPicture>& picture = feeds_[camera].current;
    return picture ? std::llround(1000 * (setup.cameras[camera].start + picture->seconds))
                   : INT64_MAX;
  }

  Shot take(size_t camera) {
    Feed& feed = feeds_[camera];
    DetectedPicture picture = std::move(feed.current).value_or(DetectedPicture());
    if (live && run_.draw) feed.undrawn[picture.number] = std::move(picture.image);
    feed.advance();
    return {camera, picture.number, std::move(picture.detections)};
  }

  const RunOptions& run_;
  std::deque<Feed> feeds_;
  int64_t frames_ = 0;
  uint64_t opened_us_ = 0;
};

}  // namespace

Summary count_footage(const Detector& detector, const CountOptions& options,
                      const RunOptions& run_options) {
  Cameras cameras(detector, options, run_options);
  Run run(cameras.setup, run_options);
  if (cameras.live && options.on_passage) {
    run.on_event = [&](const fusion::PlaceEvent& event, const Findings& so_far) {
      options.on_passage(
          printable(fmt::format("{}  {}: {} {}", so_far.setup.time_at(event.seconds),
                                so_far.site.counts()[event.place].name,
                                so_far.setup.label(event.label), event.in ? "in" : "out")));
    };
  }
  cameras.play(run);
  return run.finish(cameras.problems());
}

fs::path write_editor(const Detector& detector, const CountOptions& options,
                      const RunOptions& run) {
  const Cameras cameras(detector, options, run);
  Output page(run.output / kEditorFile, kReportOutput, cameras.setup.inputs);
  page.write(editor_html(cameras.setup));
  return page.path();
}

}  // namespace ocelli::counting
