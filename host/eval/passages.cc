#include "host/eval/passages.h"

#include <cmath>
#include <map>
#include <utility>

namespace ocelli {

fusion::Counts count_passages(const TrackSequence& frames, std::vector<TrackBox> ScoredFrame::*list,
                              Point from, Point to) {
  constexpr float kMargin = 5;  // pixels
  const Point along = to - from;
  const float length = std::hypot(along.x, along.y);
  std::map<int, Point> last_clear;  // of the margin; x is along the line, and y to its right
  fusion::Counts counts;
  for (const ScoredFrame& frame : frames) {
    for (const auto& [id, box] : frame.*list) {
      const Point foot = Point{box.centre_x(), box.y2} - from;
      const Point now = {dot(foot, along) / length, (along.x * foot.y - along.y * foot.x) / length};
      if (std::abs(now.y) < kMargin) continue;
      const Point before = std::exchange(last_clear.try_emplace(id, now).first->second, now);
      if ((before.y > 0) == (now.y > 0)) continue;
      const float crossing = before.x + (now.x - before.x) * before.y / (before.y - now.y);
      if (crossing >= 0 && crossing <= length) ++(now.y > 0 ? counts.in : counts.out);
    }
  }
  return counts;
}

}  // namespace ocelli
