// The counts of a site's places: a Counter for each drawing, merged by name.
#pragma once

#include <unordered_map>
#include <utility>

#include "host/fleet/replay/site.h"
#include "host/fleet/tally/tally.h"

namespace ocelli::fusion {

class PlaceCounter {
 public:
  explicit PlaceCounter(std::span<const Place> places);

  // Takes frames in the order of their times. Where `hidden_is_known`, a confirmed object that no
  // camera sees is no guess, because it was seen both before and after.
  void update(const TrackedFrame& frame, bool hidden_is_known);

  std::span<const PlaceCount> counts() const { return counts_; }
  std::vector<PlaceEvent> take_events() { return std::exchange(events_, {}); }

 private:
  struct Drawing {
    size_t place = 0, camera = 0;
    Counter counter;
    std::vector<uint8_t> memory;
    std::optional<double> started;
    std::unordered_map<uint32_t, double> entered;  // in seconds, by visit
  };

  void update(Drawing& drawing, double seconds, std::span<const FusedObject> objects);

  std::vector<Drawing> drawings_;
  // By place.
  std::vector<PlaceCount> counts_;
  std::vector<PassageTally> tallies_;
  std::vector<std::vector<Occupancy>> occupancies_;  // in the order of its drawings
  std::vector<PlaceEvent> events_;
};

}  // namespace ocelli::fusion
