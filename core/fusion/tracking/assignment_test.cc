#include "core/fusion/tracking/assignment.h"

#include <gtest/gtest.h>

#include <set>
#include <vector>

namespace ocelli::fusion {
namespace {

int best_total(Span<const Candidates> boxes, uint32_t taken) {
  if (boxes.empty()) return 0;
  int best = best_total(boxes.subspan(1), taken);
  for (int i = 0; i < boxes[0].count; ++i) {
    const uint32_t bit = 1U << boxes[0].tracks[i];
    if ((taken & bit) == 0)
      best = std::max(best, boxes[0].gains[i] + best_total(boxes.subspan(1), taken | bit));
  }
  return best;
}

TEST(Assignment, FindsWhatTryingEveryMatchingFinds) {
  Random random;
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<Candidates> boxes(1 + random.below(6));
    std::vector<AssignmentColumn> columns(1 + random.below(6));
    for (Candidates& box : boxes) {
      for (size_t t = 0; t < columns.size(); ++t) box.offer(t, random.below(12) - 4);
    }
    std::vector<int16_t> matches(boxes.size());
    assign(boxes, columns, matches.data());
    int total = 0;
    std::set<int16_t> taken;
    for (size_t b = 0; b < boxes.size(); ++b) {
      ASSERT_TRUE(matches[b] == kUnmatched || taken.insert(matches[b]).second);
      for (int i = 0; i < boxes[b].count; ++i)
        total += boxes[b].tracks[i] == matches[b] ? boxes[b].gains[i] : 0;
    }
    ASSERT_EQ(total, best_total(boxes, 0)) << trial;
  }
}

}  // namespace
}  // namespace ocelli::fusion
