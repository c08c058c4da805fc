#include "host/eval/evaluate.h"

#include "host/testing/testing.h"

namespace ocelli {
namespace {

using Names = std::vector<std::string>;

Dataset one_of_each(const Names& labels) {
  Dataset set{labels, {{}}};
  for (int32_t i = 0; i < std::ssize(labels); ++i)
    set.samples[0].objects.push_back({{0, 0, 1, 1}, i});
  return set;
}

TEST(MatchClasses, ScoresWhatBothKnow) {
  const ClassMatch match = match_classes(one_of_each({"Car", "van", "tree", "Pedestrian"}),
                                         {"person", "dog", "car"}, {{"van", "car"}});
  EXPECT_EQ(match.truth.labels, (Names{"car", "person"}));
  EXPECT_EQ(match.unknown_to_model, Names{"tree"});
  EXPECT_EQ(score(match.truth, std::vector<std::vector<Detection>>(1)).classes[0].objects, 2);
  const std::vector<Detection> kept = match.translated({{{}, 1, 1}, {{}, 1, 0}});
  ASSERT_EQ(kept.size(), 1U);
  EXPECT_EQ(kept[0].label, 1);
}

TEST(MatchClasses, TakesNumbersAsTheModelsOrder) {
  EXPECT_EQ(match_classes(one_of_each({"1"}), {"cat", "dog"}).truth.labels, Names{"dog"});
}

TEST(MatchClasses, SaysWhenNothingMatches) {
  EXPECT_ERROR(match_classes(one_of_each({"fox"}), {"cat"}), "model (cat) and the data set (fox)");
  EXPECT_ERROR(match_classes(one_of_each({"fox"}), {"cat"}, {{"fox", "dog"}}), "no class 'dog'");
}

}  // namespace
}  // namespace ocelli
