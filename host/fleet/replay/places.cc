#include "host/fleet/replay/places.h"

#include <algorithm>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/fleet/replay/place_counter.h"

namespace ocelli::fusion {
namespace {

struct Fields {
  std::string first, second;
  std::vector<Point> points;
};

Fields split(std::string_view text, std::string_view form) {
  const std::vector<std::string> parts = csv_fields(text, ':');
  const std::vector<double> numbers =
      parts.size() == 3 ? to_numbers(parts[2]) : std::vector<double>();
  if (numbers.empty() || numbers.size() % 2 != 0 || parts[1].empty()) {
    throw Error("'{}' is not of the form {}", excerpt(text), form);
  }
  Fields fields = {parts[0], parts[1], {}};
  for (size_t i = 0; i < numbers.size(); i += 2) {
    fields.points.push_back({static_cast<float>(numbers[i]), static_cast<float>(numbers[i + 1])});
  }
  return fields;
}

size_t find_camera(const std::string& name, std::span<const CameraInfo> cameras) {
  const auto found = std::ranges::find(cameras, name, &CameraInfo::name);
  if (found == cameras.end()) {
    throw Error(
        "there is no camera '{}'; a camera has the name of its folder or file, such as '{}'",
        excerpt(name), excerpt(cameras[0].name));
  }
  return found - cameras.begin();
}

void check_in_frame(Span<const Point> points, const CameraInfo& camera, std::string_view text) {
  const auto [width, height] = camera.frame;
  if (!in_pixels_of(camera.frame, points)) {
    throw Error("'{}': the points must be in the pixels of {}, which is {} by {}", excerpt(text),
                excerpt(camera.name), width, height);
  }
}

}  // namespace

Place parse_place(std::string_view text, bool is_line, std::span<const CameraInfo> cameras) {
  const Fields fields =
      split(text, is_line ? "CAMERA:NAME:x1,y1,x2,y2" : "CAMERA:NAME:x1,y1,x2,y2,x3,y3,...");
  Place place = {fields.second, find_camera(fields.first, cameras), {}};
  place.shape.count = static_cast<int32_t>(fields.points.size());
  std::copy_n(fields.points.begin(), std::min(place.shape.count, Shape::kMaxPoints),
              place.shape.points);
  Status status = place.shape.check();
  if (place.shape.is_line() != is_line)
    status = OCELLI_ERROR(kInvalidArgument, "a line has 2 points, and a zone more");
  if (!status.ok()) throw Error("'{}': {}", excerpt(text), status.message());
  check_in_frame(fields.points, cameras[place.camera], text);
  return place;
}

GroundPoints parse_ground_points(std::string_view text, std::span<const CameraInfo> cameras) {
  const Fields fields = split(text, "CAMERA:PEER:x,y,x,y,...");
  if (fields.points.size() != 8) {
    throw Error("'{}' has {} numbers, but four pairs of points make 16", excerpt(text),
                2 * fields.points.size());
  }
  GroundPoints points = {
      find_camera(fields.first, cameras), find_camera(fields.second, cameras), {}};
  Point own[4], peer[4];
  for (int i = 0; i < 4; ++i)
    points.pairs[i] = {own[i] = fields.points[2 * i], peer[i] = fields.points[2 * i + 1]};
  check_in_frame(own, cameras[points.camera], text);
  check_in_frame(peer, cameras[points.peer], text);
  return points;
}

std::vector<PlaceCount> count_places(std::span<const Place> places,
                                     std::span<const Recording> recordings,
                                     std::span<const FusedView> views, bool with_hindsight) {
  std::vector<TrackedFrame> frames;
  for (size_t camera = 0; camera < views.size(); ++camera) {
    for (size_t index = 0; index < views[camera].frames.size(); ++index)
      frames.push_back({camera, index, recordings[camera].seconds(index), {}, {}});
  }
  std::ranges::stable_sort(frames, {}, &TrackedFrame::seconds);
  PlaceCounter counter(places);
  for (TrackedFrame frame : frames) {
    frame.objects = views[frame.camera].frames[frame.index];
    counter.update(frame, with_hindsight);
  }
  return {counter.counts().begin(), counter.counts().end()};
}

}  // namespace ocelli::fusion
