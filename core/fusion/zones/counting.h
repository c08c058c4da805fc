// Zones and crossing lines, drawn in one camera's pixels and judged by objects' feet.
//
// A camera's fused view holds each object once, whichever cameras see it, so a Counter's figures
// are already the fleet's. Where one place is drawn on several cameras, a FleetCount merges them.
#pragma once

#include "core/fusion/fuser.h"

namespace ocelli::fusion {

// Two points make a line, and more make a zone.
struct Shape {
  static constexpr int kMaxPoints = 12;

  Point points[kMaxPoints];
  int32_t count = 0;
  int32_t label = -1;  // the class that it counts, or -1 for all

  bool is_line() const { return count == 2; }
};

// For a line, "in" is to the right of someone who walks from its first point to its second, as the
// picture shows it: downwards over a line drawn from left to right.
struct Counts {
  uint32_t in = 0, out = 0;
  uint32_t inside = 0;  // now; zones only
};

struct Passage {
  ObjectId id = 0;
  Millis time = 0;
  uint16_t shape = 0;
  bool in = false;
};

class Counter {
 public:
  static constexpr int kMaxShapes = 8;

  // Shapes are numbered in the order in which they are added.
  Status add(const Shape& shape);

  // Takes a frame's fused objects. Writes its passages, as many as fit, and returns their number.
  // An object that appears in a zone has come in, and one that vanishes there has gone out.
  size_t update(Millis time, Span<const FusedObject> objects, Span<Passage> passages = {});

  Span<const Shape> shapes() const { return {shapes_, shape_count_}; }
  const Counts& counts(size_t shape) const { return counts_[shape]; }

 private:
  // The masks have a bit for each shape.
  struct Visitor {
    ObjectId id = 0;  // 0 if the entry is free
    Point foot;
    Millis seen = 0;
    int16_t label = 0;
    uint8_t known = 0, in = 0;  // the side that it was last clearly on
    uint8_t through = 0;        // it last crossed the line between its ends, not beyond them
  };
  struct Log {
    Millis time;
    Span<Passage> passages;
    size_t count = 0;
  };

  Visitor* recognise(const FusedObject& object, Point foot, Span<const FusedObject> all);
  void move(Visitor& visitor, Point foot, float margin, Log& log);
  void record(const Visitor& visitor, size_t shape, bool in, Log& log);

  Shape shapes_[kMaxShapes];
  Counts counts_[kMaxShapes];
  size_t shape_count_ = 0;
  Visitor visitors_[kMaxTracks];
};

// One place's passages from all cameras, each counted once.
//
// Cameras differ on an object that only touches a line, so the union of their reports is too many.
// Where three usually report together, a passage needs a second camera. Where they do not, or no
// longer do, one is enough.
class FleetCount {
 public:
  // `passage.time` is on one clock for all cameras. Returns whether the totals changed.
  bool add(CameraId camera, const Passage& passage);

  uint32_t in() const { return totals_[1]; }
  uint32_t out() const { return totals_[0]; }

 private:
  struct Crossing {
    Passage passage;
    uint32_t cameras = 0;  // a bit for each that has reported it, by id modulo 32
    bool counted = false;
  };

  Crossing* find(uint32_t camera_bit, const Passage& passage);
  bool count(Crossing& crossing);

  Crossing recent_[32];  // newest first
  uint32_t totals_[2] = {};
};

}  // namespace ocelli::fusion
