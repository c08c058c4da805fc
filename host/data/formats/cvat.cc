// CVAT's XML, for images and for video, of a job, a task or a project. An export without pictures
// takes them from its video.
#include "host/data/formats/xml_fields.h"
#include "host/data/mot.h"
#include "host/data/video_frames.h"

namespace ocelli::data {
namespace {

// A project numbers the frames of each subset's tasks end to end, so frame n of a task's video is
// frame `offset` + n of its subset.
struct Task {
  std::string subset, video;
  int offset = 0, first = 0, last = -1, step = 1;  // `last` is -1 if it is not stated
  int width = 0, height = 0;
  std::map<int, RawSample*> frames{};  // by their numbers in the subset
};

using Tasks = std::map<std::string, Task>;  // by id in a project; otherwise one, under ""

int frame_number(std::string_view text) {
  const double value = to_number(text).value_or(-1);
  if (value < 0 || value > kMaxMotFrames) {
    throw Error("a frame is '{}', but must be a number from 0 to {}", excerpt(text), kMaxMotFrames);
  }
  return static_cast<int>(value);
}

// A job keeps its video's name and size one level further up than a task.
Task task_in(pugi::xml_node node) {
  const auto child = [&](const char* name) {
    return node.child(name) ? node.child(name) : node.parent().child(name);
  };
  Task task{{}, child("source").child_value()};
  if (node.child("start_frame")) task.first = frame_number(node.child_value("start_frame"));
  if (node.child("stop_frame")) task.last = frame_number(node.child_value("stop_frame"));
  const std::string_view filter = trimmed(node.child_value("frame_filter"));
  if (filter.starts_with("step=")) task.step = std::max(1, frame_number(filter.substr(5)));
  task.width = size_from(child("original_size").child_value("width"));
  task.height = size_from(child("original_size").child_value("height"));
  return task;
}

Tasks tasks_in(pugi::xml_node meta) {
  Tasks tasks{{"", task_in(meta.child("job") ? meta.child("job") : meta.child("task"))}};
  std::map<std::string, int64_t> offsets;
  for (const pugi::xml_node node : meta.child("project").child("tasks").children("task")) {
    Task& task = tasks[node.child_value("id")] = task_in(node);
    task.subset = node.child_value("subset");
    int64_t& offset = offsets[task.subset];
    task.offset = static_cast<int>(offset);
    offset = std::min<int64_t>(
        kMaxMotFrames,
        offset + task.first + int64_t{task.step} * size_from(node.child_value("size")));
  }
  return tasks;
}

std::optional<Box> box_of(pugi::xml_node shape) {
  const auto at = [&](const char* name) { return number(shape.attribute(name).value(), name); };
  const std::string_view kind = shape.name();
  const double degrees = shape.attribute("rotation") ? at("rotation") : 0;
  if (kind == "box")
    return box_around_turned(box_from_corners(at("xtl"), at("ytl"), at("xbr"), at("ybr")), degrees);
  if (kind == "ellipse") return box_around_ellipse(at("cx"), at("cy"), at("rx"), at("ry"), degrees);
  if (kind == "mask") return box_from_size(at("left"), at("top"), at("width"), at("height"));
  if (kind != "polygon") return std::nullopt;
  std::string points = shape.attribute("points").value();
  std::ranges::replace(points, ';', ',');
  const std::vector<double> coordinates = to_numbers(points);
  if (coordinates.empty()) throw Error("a polygon's points are '{}'", excerpt(points));
  return box_around(coordinates);
}

class Reader {
 public:
  Reader(const Path& file, pugi::xml_node meta, Draft& draft)
      : file_(file), draft_(draft), tasks_(tasks_in(meta)) {}

  void add_image(pugi::xml_node image) {
    Task& task = task_of(image);
    const std::string name = image.attribute("name").value();
    RawSample& sample = add(image.attribute("subset").value(), name);
    sample.width = size_from(image.attribute("width").value());
    sample.height = size_from(image.attribute("height").value());
    if (const std::optional<int> frame = frame_named(name)) task.frames[*frame] = &sample;
    for (const pugi::xml_node shape : image.children()) add_shape(shape, shape, sample);
  }

  void add_track(pugi::xml_node track) {
    Task& task = task_of(track);
    for (const pugi::xml_node shape : track.children()) {
      if (shape.attribute("outside").as_bool() || shape.name() == std::string_view("attribute"))
        continue;
      add_shape(shape, track, frame_of(task, frame_number(shape.attribute("frame").value())));
    }
  }

  // An export for video lists no frame that shows nothing, so those are known by their names.
  void add_frames_between_tracks() {
    for (auto& [id, task] : tasks_) {
      const auto known = std::ranges::find_if(
          task.frames, [](const auto& it) { return !it.second->image.empty(); });
      if (known == task.frames.end()) continue;
      for (const Path& image : draft_.tree.images().in(known->second->image.parent_path())) {
        const std::optional<int> frame = frame_named(image);
        if (frame && (task.last < 0 || has_frame(task, *frame - task.offset)))
          frame_of(task, *frame);
      }
    }
  }

  void take_frames_from_videos(bool has_tracks) {
    for (auto& [id, task] : tasks_) {
      const auto is_absent = [](const auto& it) {
        return it.second->image.empty() && it.second->tied.empty();
      };
      if (task.frames.empty() || !std::ranges::all_of(task.frames, is_absent)) continue;
      const Path video = find_video(task.video, file_, draft_);
      if (video.empty()) continue;
      const auto is_wanted = [&, &task = task](int n) {
        return task.frames.contains(task.offset + n) || (has_tracks && has_frame(task, n));
      };
      const int last = std::max(task.last, task.frames.rbegin()->first - task.offset);
      for (const auto& [n, image] : extract_frames(video, last, is_wanted)) {
        RawSample& sample = frame_of(task, task.offset + n);
        sample.image = image;
        sample.group = video.lexically_relative(draft_.tree.root());
      }
    }
  }

 private:
  static std::optional<int> frame_named(const Path& name) {
    const std::string stem = image_key(name.filename());
    const std::optional<double> number =
        stem.starts_with("frame_") ? to_number(stem.substr(6)) : std::nullopt;
    return number >= 0 && number <= kMaxMotFrames ? std::optional<int>(*number) : std::nullopt;
  }

  static bool has_frame(const Task& task, int n) {
    return n >= task.first && n <= task.last && (n - task.first) % task.step == 0;
  }

  Task& task_of(pugi::xml_node node) {
    // Without its task's description, each subset still numbers its own frames.
    const std::string subset = node.attribute("subset").value(),
                      id = node.attribute("task_id").value();
    const std::string key =
        id.empty() || !tasks_.contains(id) ? (subset.empty() ? "" : id + "/" + subset) : id;
    Task& task = tasks_.try_emplace(key, Task{}).first->second;
    if (!subset.empty()) task.subset = subset;
    return task;
  }

  // A project's pictures are in images/SUBSET/.
  RawSample& add(const std::string& subset, const std::string& name) {
    RawSample& sample = draft_.add_named(file_, subset.empty() ? name : subset + "/" + name);
    if (const auto split = split_named(subset)) sample.split = split;
    return sample;
  }

  RawSample& frame_of(Task& task, int frame) {
    RawSample*& sample = task.frames[frame];
    if (sample) return *sample;
    sample = &add(task.subset, fmt::format("frame_{:06}", frame));
    sample->width = task.width;
    sample->height = task.height;
    sample->group = fmt::format("{}/{}/{}", file_.lexically_relative(draft_.tree.root()).string(),
                                task.subset, task.offset);
    return *sample;
  }

  void add_shape(pugi::xml_node shape, pugi::xml_node labelled, RawSample& sample) {
    const std::optional<Box> box = box_of(shape);
    if (!box)
      return draft_.report_boxless(
          sample, fmt::format("{} <{}>", labelled.attribute("label").value(), shape.name()));
    sample.annotations.push_back({class_name(labelled.attribute("label").value()), *box});
  }

  const Path& file_;
  Draft& draft_;
  Tasks tasks_;
};

void read_cvat(const Path& file, Draft& draft) {
  const pugi::xml_document document = parse_xml(file);
  const pugi::xml_node root = document.document_element();
  for (const pugi::xpath_node& name : root.select_nodes("meta/*/labels/label/name")) {
    draft.declared_labels.push_back(class_name(name.node().child_value()));
  }
  const auto first = std::ssize(draft.samples);
  Reader reader(file, root.child("meta"), draft);
  for (const pugi::xml_node image : root.children("image")) reader.add_image(image);
  for (const pugi::xml_node track : root.children("track")) reader.add_track(track);
  const bool has_tracks = root.child("track");
  if (has_tracks) reader.add_frames_between_tracks();
  reader.take_frames_from_videos(has_tracks);
  // A sequence is split by time, so its frames must be in order.
  const auto order = [](const RawSample& it) {
    return std::make_tuple(std::cref(it.group), it.name.size(), std::cref(it.name));
  };
  if (has_tracks) std::ranges::sort(draft.samples.begin() + first, draft.samples.end(), {}, order);
}

bool is_cvat(const Path& file, std::string_view start) {
  return extension_of(file) == ".xml" && has(start, "<annotations");
}

}  // namespace

const LabelFormat kCvat{"CVAT", is_cvat, each_file<read_cvat>};

}  // namespace ocelli::data
