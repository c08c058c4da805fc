#include "core/fusion/zones/counting.h"

#include <iterator>

namespace ocelli::fusion {
namespace {

// An object has to be this far past an edge, in its own sizes, so that jitter counts nothing.
constexpr float kMargin = 0.1F;
constexpr float kForgetSeconds = 3;

float distance_to_edge(Point p, Point a, Point b) {
  const Point edge = b - a;
  const float along = std::clamp(dot(p - a, edge) / (dot(edge, edge) + 1e-9F), 0.0F, 1.0F);
  const Point gap = p - a - along * edge;
  return root(dot(gap, gap));
}

// The distance from the shape's outline: positive inside a zone, and on a line's "in" side.
float depth_in(const Shape& shape, Point p) {
  if (shape.is_line()) {
    const Point edge = shape.points[1] - shape.points[0];
    return cross(edge, p - shape.points[0]) / root(dot(edge, edge));
  }
  bool inside = false;
  float nearest = 1e9F;
  for (int i = 0; i < shape.count; ++i) {
    const Point a = shape.points[i], b = shape.points[(i + 1) % shape.count];
    if ((a.y > p.y) != (b.y > p.y) && (cross(b - a, p - a) > 0) == (b.y > a.y)) inside = !inside;
    nearest = std::min(nearest, distance_to_edge(p, a, b));
  }
  return inside ? nearest : -nearest;
}

void set_bit(uint8_t& mask, size_t bit, bool value) {
  mask = (mask & ~(1U << bit)) | static_cast<unsigned>(value) << bit;
}

bool bit_of(uint8_t mask, size_t bit) { return (mask >> bit & 1) != 0; }

}  // namespace

Status Counter::add(const Shape& shape) {
  if (shape_count_ == kMaxShapes)
    return OCELLI_ERROR(kNoRoom, "a camera has at most 8 zones and lines");
  if (shape.count < 2 || shape.count > Shape::kMaxPoints) {
    return OCELLI_ERROR(kInvalidArgument, "a line has 2 points, and a zone 3 to 12");
  }
  float extent = 0;
  for (int i = 1; i < shape.count; ++i) {
    const Point a = shape.points[i - 1] - shape.points[0], b = shape.points[i] - shape.points[0];
    extent += shape.is_line() ? dot(b, b) : magnitude(cross(a, b));
  }
  const bool has_extent = extent > 0 && extent < 1e18F;
  if (!has_extent) return OCELLI_ERROR(kInvalidArgument, "the line or zone has no extent");
  shapes_[shape_count_++] = shape;
  return {};
}

// An object may change its identity, as when cameras first agree on it. It then takes over the
// entry of one that has vanished from the same place.
Counter::Visitor* Counter::recognise(const FusedObject& object, Point foot,
                                     Span<const FusedObject> all) {
  Visitor* found = nullptr;
  float nearest = square(std::max(object.detection.box.width(), object.detection.box.height()) / 2);
  for (Visitor& visitor : visitors_) {
    if (visitor.id == object.id) return &visitor;
  }
  for (Visitor& visitor : visitors_) {
    const float distance = dot(visitor.foot - foot, visitor.foot - foot);
    if (visitor.id == 0) {
      if (!found) found = &visitor;
    } else if (distance < nearest && visitor.label == object.detection.label &&
               std::none_of(all.begin(), all.end(), [&](const FusedObject& other) {
                 return other.id == visitor.id && other.seen_by != 0;
               })) {
      nearest = distance;
      found = &visitor;
    }
  }
  if (!found) return nullptr;
  if (found->id == 0) *found = {0, foot, 0, static_cast<int16_t>(object.detection.label)};
  found->id = object.id;
  return found;
}

void Counter::record(const Visitor& visitor, size_t shape, bool in, Log& log) {
  Counts& counts = counts_[shape];
  ++(in ? counts.in : counts.out);
  if (!shapes_[shape].is_line()) counts.inside = counts.in - counts.out;
  if (log.count == log.passages.size()) return;
  log.passages[log.count++] = {visitor.id, log.time, static_cast<uint16_t>(shape), in};
}

void Counter::move(Visitor& visitor, Point foot, float margin, Log& log) {
  for (size_t i = 0; i < shape_count_; ++i) {
    const Shape& shape = shapes_[i];
    if (shape.label >= 0 && shape.label != visitor.label) continue;
    const float depth = depth_in(shape, foot);
    const bool in = depth > 0;
    if (shape.is_line() && in != (depth_in(shape, visitor.foot) > 0)) {
      const Point step = foot - visitor.foot;
      set_bit(visitor.through, i,
              cross(step, shape.points[0] - foot) * cross(step, shape.points[1] - foot) <= 0);
    }
    const bool known = bit_of(visitor.known, i);
    // Something parked on a zone's edge has to be on one side or the other.
    if (magnitude(depth) < margin && (known || shape.is_line())) continue;
    if (in != bit_of(visitor.in, i) &&
        (!shape.is_line() || (known && bit_of(visitor.through, i)))) {
      record(visitor, i, in, log);
    }
    set_bit(visitor.known, i, true);
    set_bit(visitor.in, i, in);
  }
  visitor.foot = foot;
}

size_t Counter::update(Millis time, Span<const FusedObject> objects, Span<Passage> passages) {
  Log log = {time, passages};
  for (const FusedObject& object : objects) {
    if (object.id == 0) continue;
    const Box& box = object.detection.box;
    const Point foot = {box.centre_x(), box.y2};
    // A guess at where a hidden object went keeps its entry, but counts nothing.
    if (!object.confirmed || object.seen_by == 0) {
      for (Visitor& visitor : visitors_) {
        if (visitor.id == object.id) visitor.seen = time;
      }
    } else if (Visitor* const visitor = recognise(object, foot, objects)) {
      visitor->seen = time;
      move(*visitor, foot, kMargin * box.height(), log);
    }
  }
  for (Visitor& visitor : visitors_) {
    if (visitor.id == 0 || magnitude(seconds_between(visitor.seen, time)) < kForgetSeconds)
      continue;
    for (size_t i = 0; i < shape_count_; ++i) {
      if (!shapes_[i].is_line() && bit_of(visitor.in, i)) record(visitor, i, false, log);
    }
    visitor = {};
  }
  return log.count;
}

// Another camera's report is of the same passage if it names the same object. Cameras do not always
// agree on a name, so one at nearly the same moment is too.
FleetCount::Crossing* FleetCount::find(uint32_t camera_bit, const Passage& passage) {
  constexpr float kSameName = 8, kSameMoment = 3;  // seconds
  Crossing* same = nullptr;
  float best = kSameMoment;
  for (Crossing& crossing : recent_) {
    if (crossing.cameras == 0 || (crossing.cameras & camera_bit) != 0 ||
        crossing.passage.in != passage.in)
      continue;
    float apart = magnitude(seconds_between(crossing.passage.time, passage.time));
    if (crossing.passage.id == passage.id && apart < kSameName) apart -= kSameName;
    if (apart < best) {
      best = apart;
      same = &crossing;
    }
  }
  return same;
}

bool FleetCount::count(Crossing& crossing) {
  if (crossing.counted) return false;
  crossing.counted = true;
  ++totals_[crossing.passage.in];
  return true;
}

bool FleetCount::add(CameraId camera, const Passage& passage) {
  const uint32_t bit = 1U << camera % 32;
  if (Crossing* const same = find(bit, passage)) {
    same->cameras |= bit;
    return count(*same);
  }
  std::copy_backward(recent_, std::end(recent_) - 1, std::end(recent_));
  recent_[0] = {passage, bit};

  Crossing* latest[12];  // of this camera
  size_t size = 0, in_company = 0;
  for (Crossing& crossing : recent_) {
    if ((crossing.cameras & bit) == 0 || size == std::size(latest)) continue;
    latest[size++] = &crossing;
    in_company += __builtin_popcount(crossing.cameras) >= 3;
  }
  if (3 * in_company > size) return false;
  for (Crossing* const crossing : Span<Crossing*>(latest, size)) count(*crossing);
  return true;
}

}  // namespace ocelli::fusion
