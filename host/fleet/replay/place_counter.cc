#include "host/fleet/replay/place_counter.h"

#include <algorithm>
#include <cmath>

#include "host/base/error.h"
#include "host/base/text.h"

namespace ocelli::fusion {
namespace {

// A Counter also remembers lost objects, so it has room for this many times those in a frame.
constexpr size_t kRoomFactor = 4;

}  // namespace

PlaceCounter::PlaceCounter(std::span<const Place> places) : drawings_(places.size()) {
  for (size_t i = 0; i < places.size(); ++i) {
    const Place& place = places[i];
    Drawing& drawing = drawings_[i];
    drawing.camera = place.camera;
    drawing.place = std::ranges::find(counts_, place.name, &PlaceCount::name) - counts_.begin();
    if (drawing.place == counts_.size()) counts_.push_back({place.name, place.shape.is_line(), {}});
    if (counts_[drawing.place].is_line != place.shape.is_line())
      throw Error("'{}' names both a line and a zone", excerpt(place.name));
    throw_if_failed(drawing.counter.add(place.shape));
  }
  tallies_.resize(counts_.size());
  occupancies_.resize(counts_.size());
}

void PlaceCounter::update(Drawing& drawing, double seconds, std::span<const FusedObject> objects) {
  Counter& counter = drawing.counter;
  const size_t wanted = std::min<size_t>(kRoomFactor * objects.size(), kMostLentTracks);
  if (wanted > counter.capacity()) {
    const size_t capacity = std::min<size_t>(2 * wanted, kMostLentTracks);
    std::vector<uint8_t> memory(Counter::memory_bytes(capacity));
    throw_if_failed(counter.use_memory(memory, capacity));
    drawing.memory = std::move(memory);
  }
  if (!drawing.started) drawing.started = seconds;
  const auto now = static_cast<Millis>(std::llround(1000 * seconds));
  const auto seconds_of = [&](const Passage& passage) {
    return seconds + static_cast<int32_t>(passage.time - now) / 1000.0;
  };
  std::vector<Passage> passages(2 * objects.size() + counter.capacity());
  passages.resize(counter.update(now, objects, passages));
  for (const Passage& passage : passages) {
    float dwell = 0;
    if (!counts_[drawing.place].is_line) {
      const auto entry =
          drawing.entered.try_emplace(passage.visit, passage.in ? seconds : *drawing.started).first;
      if (!passage.in) {
        dwell = static_cast<float>(std::max(seconds_of(passage) - entry->second, 0.0));
        drawing.entered.erase(entry);
      }
    }
    for (const auto& entry : tallies_[drawing.place].add(drawing.camera, passage, dwell)) {
      events_.push_back({seconds_of(entry.passage), drawing.place, entry.cameras[0],
                         entry.passage.id, entry.passage.label, entry.passage.in,
                         entry.dwell_seconds});
    }
  }
}

void PlaceCounter::update(const TrackedFrame& frame, bool hidden_is_known) {
  std::vector<FusedObject> objects;
  for (const SeenObject& object : frame.objects) {
    if (object.id == 0) continue;
    objects.push_back(object);
    if (hidden_is_known && object.seen_by == 0) objects.back().seen_by = 1;
  }
  std::vector<size_t> position(counts_.size());  // of a drawing among its place's
  for (Drawing& drawing : drawings_) {
    std::vector<Occupancy>& occupancies = occupancies_[drawing.place];
    const size_t index = position[drawing.place]++;
    if (drawing.camera != frame.camera) continue;
    update(drawing, frame.seconds, objects);
    Counts& counts = counts_[drawing.place].counts;
    counts.in = tallies_[drawing.place].in();
    counts.out = tallies_[drawing.place].out();
    if (counts_[drawing.place].is_line) continue;

    occupancies.resize(std::max(occupancies.size(), index + 1));
    Occupancy& occupancy = occupancies[index] = {
        static_cast<CameraId>(frame.camera), drawing.counter.counts(0).inside, {}};
    for (const SeenObject& object : frame.objects) {
      if (occupies(object, drawing.counter.shapes()[0]))
        occupancy.occupants.push_back({object.id, {object.cameras.begin(), object.cameras.end()}});
    }
    counts.inside = count_inside(occupancies);
  }
}

}  // namespace ocelli::fusion
