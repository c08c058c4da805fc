#include "host/fleet/replay/places.h"

#include <algorithm>
#include <cmath>

#include "host/base/error.h"
#include "host/base/text.h"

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

size_t find_camera(const std::string& name, std::span<const Recording> recordings) {
  const auto found = std::ranges::find(recordings, name, &Recording::name);
  if (found == recordings.end()) {
    throw Error("there is no camera '{}'; a camera has its folder's name", excerpt(name));
  }
  return found - recordings.begin();
}

// Points in shares of the frame, or in another resolution's pixels, would count nothing unnoticed.
void check_in_frame(std::span<const Point> points, const Recording& recording,
                    std::string_view text) {
  Box extent = {points[0].x, points[0].y, points[0].x, points[0].y};
  for (const Point& p : points) {
    extent = {std::min(extent.x1, p.x), std::min(extent.y1, p.y), std::max(extent.x2, p.x),
              std::max(extent.y2, p.y)};
  }
  const auto [width, height] = recording.frame;
  if (std::max(extent.x2, extent.y2) <= 1 || std::min(extent.x2, extent.y2) < 0 ||
      extent.x1 > width || extent.y1 > height) {
    throw Error("'{}': the points must be in the pixels of {}, which is {} by {}", excerpt(text),
                excerpt(recording.name), width, height);
  }
}

struct CameraPassage {
  double seconds;
  size_t camera;
  Passage passage;
};

// Adds the passages of one drawing to `crossings`, and returns how many objects end up inside.
uint32_t count_place(const Place& place, const Recording& recording, const FusedView& view,
                     std::vector<CameraPassage>& crossings) {
  Counter counter;
  throw_if_failed(counter.add(place.shape));
  Passage passages[2 * kMaxTracks];
  for (size_t frame = 0; frame < view.frames.size(); ++frame) {
    const std::vector<FusedObject> objects(view.frames[frame].begin(), view.frames[frame].end());
    const double seconds = recording.seconds(frame);
    const size_t count =
        counter.update(static_cast<Millis>(std::llround(1000 * seconds)), objects, passages);
    for (size_t i = 0; i < count; ++i) crossings.push_back({seconds, place.camera, passages[i]});
  }
  return counter.counts(0).inside;
}

}  // namespace

Place parse_place(std::string_view text, bool is_line, std::span<const Recording> recordings) {
  const Fields fields =
      split(text, is_line ? "CAMERA:NAME:x1,y1,x2,y2" : "CAMERA:NAME:x1,y1,x2,y2,x3,y3,...");
  Place place = {fields.second, find_camera(fields.first, recordings), {}};
  place.shape.count = static_cast<int32_t>(fields.points.size());
  std::copy_n(fields.points.begin(), std::min(place.shape.count, Shape::kMaxPoints),
              place.shape.points);
  Status status = Counter().add(place.shape);
  if (place.shape.is_line() != is_line)
    status = OCELLI_ERROR(kInvalidArgument, "a line has 2 points, and a zone more");
  if (!status.ok()) throw Error("'{}': {}", excerpt(text), status.message());
  check_in_frame(fields.points, recordings[place.camera], text);
  return place;
}

GroundPoints parse_ground_points(std::string_view text, std::span<const Recording> recordings) {
  const Fields fields = split(text, "CAMERA:PEER:x,y,x,y,...");
  if (fields.points.size() != 8) {
    throw Error("'{}' has {} numbers, but four pairs of points make 16", excerpt(text),
                2 * fields.points.size());
  }
  GroundPoints points = {
      find_camera(fields.first, recordings), find_camera(fields.second, recordings), {}};
  Point own[4], peer[4];
  for (int i = 0; i < 4; ++i)
    points.pairs[i] = {own[i] = fields.points[2 * i], peer[i] = fields.points[2 * i + 1]};
  check_in_frame(own, recordings[points.camera], text);
  check_in_frame(peer, recordings[points.peer], text);
  return points;
}

std::vector<PlaceCount> count_places(std::span<const Place> places,
                                     std::span<const Recording> recordings,
                                     std::span<const FusedView> views) {
  std::vector<PlaceCount> totals;
  for (const Place& first : places) {
    if (std::ranges::count(totals, first.name, &PlaceCount::name) > 0) continue;
    std::vector<CameraPassage> crossings;
    uint32_t inside = 0;
    for (const Place& place : places) {
      if (place.name != first.name) continue;
      if (place.shape.is_line() != first.shape.is_line()) {
        throw Error("'{}' names both a line and a zone", excerpt(first.name));
      }
      inside = std::max(
          inside, count_place(place, recordings[place.camera], views[place.camera], crossings));
    }
    std::ranges::stable_sort(crossings, {}, &CameraPassage::seconds);
    FleetCount fleet;
    for (const CameraPassage& crossing : crossings) fleet.add(crossing.camera, crossing.passage);
    totals.push_back({first.name, first.shape.is_line(), {fleet.in(), fleet.out(), inside}});
  }
  return totals;
}

}  // namespace ocelli::fusion
