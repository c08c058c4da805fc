#include "host/eval/tracks.h"

#include <random>

#include "host/base/file.h"
#include "host/eval/assignment.h"
#include "host/testing/testing.h"

namespace ocelli {
namespace {

double best_by_search(std::span<const WeightedPair> pairs, unsigned lefts,
                      unsigned rights) {  // NOLINT(misc-no-recursion)
  if (pairs.empty()) return 0;
  const auto [left, right, weight] = pairs[0];
  const double without = best_by_search(pairs.subspan(1), lefts, rights);
  if (((lefts >> left | rights >> right) & 1) != 0) return without;
  return std::max(
      without, weight + best_by_search(pairs.subspan(1), lefts | 1U << left, rights | 1U << right));
}

TEST(Assignment, IsAsHeavyAsAnExhaustiveSearch) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::vector<WeightedPair> pairs;
    for (int i = 0; i < 30; ++i) {
      if (random() % 2 == 0) pairs.push_back({i / 6, i % 6, 1.0 + static_cast<int>(random() % 9)});
    }
    double weight = 0;
    std::set<int> ends;
    for (const size_t i : heaviest_matching(pairs)) {
      weight += pairs[i].weight;
      ASSERT_TRUE(ends.insert(pairs[i].left).second && ends.insert(-1 - pairs[i].right).second);
    }
    ASSERT_EQ(weight, best_by_search(pairs, 0, 0)) << round;
  }
}

Box at(int x) { return {1.0F * x, 0, x + 20.0F, 40}; }

// One object that walks to the right, and is found under one id and then another.
TrackSequence walk(int first_id, int second_id) {
  TrackSequence frames;
  for (int i = 0; i < 10; ++i)
    frames.push_back({{{1, at(10 * i)}}, {{i < 5 ? first_id : second_id, at(10 * i)}}});
  return frames;
}

TEST(TrackScores, ASwitchHalvesTheAssociation) {
  const TrackScores scores = score_tracks(std::array{walk(7, 8)});
  EXPECT_NEAR(scores.detection_accuracy, 1, 1e-9);
  EXPECT_NEAR(scores.hota, std::sqrt(0.5), 1e-9);
  EXPECT_DOUBLE_EQ(scores.idf1, 0.5);
  EXPECT_DOUBLE_EQ(scores.mota, 0.9);
  EXPECT_EQ(scores.switches, 1);
}

TEST(TrackScores, CamerasMustAgreeUnlessTheyAreSeparate) {
  std::array cameras{walk(7, 7), walk(8, 8)};
  EXPECT_DOUBLE_EQ(score_tracks(cameras).idf1, 0.5);
  separate_identities(cameras);
  EXPECT_DOUBLE_EQ(score_tracks(cameras).idf1, 1);
}

TEST(TrackScores, AReturningObjectMayBeNew) {
  std::array cameras{walk(7, 8)};
  cameras[0][4] = {};
  renew_returning_identities(cameras);
  EXPECT_DOUBLE_EQ(score_tracks(cameras).idf1, 1);
}

TEST(Passages, NeedTheMarginAndTheSpanOfTheLine) {
  const auto count = [](Point from, Point to) {
    return count_passages(walk(1, 1), &ScoredFrame::truth, from, to);
  };
  EXPECT_EQ(count({55, 90}, {55, 0}).in, 1U);
  EXPECT_EQ(count({55, 0}, {55, 90}).out, 1U);
  EXPECT_EQ(count({55, 90}, {55, 50}).in, 0U);
  EXPECT_EQ(count({97, 90}, {97, 0}).in, 0U);
}

TEST(EvaluateTracks, ReadsFilesAndLeavesOutFaintRowsAndDistractors) {
  const TemporaryFolder folder;
  write_file(folder / "gt/a/gt/gt.txt",
             "1,1,0,0,20,40,1,1,1\r\n2,1,30,0,20,40,1,1,1\r\n2,2,90,0,20,40,0,8,1\r\n");
  write_file(folder / "run/a.txt",
             "1,5,0,0,20,40,0.9\n2,5,30,0,20,40,-1\n2,6,90,0,20,40,0.9\n2,7,200,0,20,40,0.1\n");
  write_file(folder / "run/b.txt", "");
  const TrackEvaluation result =
      evaluate_tracks(folder / "run", folder / "gt", {.lines = {"a:gate:25,90,25,0"}});
  EXPECT_DOUBLE_EQ(result.all.idf1, 1);
  EXPECT_EQ(result.passages(), 1);
  EXPECT_EQ(result.count_error(), 0);
  EXPECT_EQ(result.unlabelled, std::vector<std::string>{"b"});

  write_file(folder / "run/a.txt", "1,5,0,0,20,40,0.9\n1,5,9,0,20,40,0.9\n");
  EXPECT_ERROR(evaluate_tracks(folder / "run", folder / "gt", {}),
               "a.txt:2: frame 1 has the id 5 twice");
  EXPECT_ERROR(evaluate_tracks(folder / "run", folder / "none", {}), "has no labels for a");
}

}  // namespace
}  // namespace ocelli
