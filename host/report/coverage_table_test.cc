#include "host/report/coverage_table.h"

#include <gtest/gtest.h>

namespace ocelli::fusion {
namespace {

using ::testing::IsSubstring;

TEST(CoverageTable, GivesThePapersFiguresForThePapersSession) {
  Coverage coverage;
  for (int i = 0; i < 47; ++i) coverage.add(0, 0, 0);
  for (int i = 0; i < 28; ++i) coverage.add(1, 0, 1);
  for (int i = 0; i < 14; ++i) coverage.add(0, 2, 2);
  for (int i = 0; i < 19; ++i) coverage.add(1, 1, 1);
  const std::string table = coverage_table(coverage, 301.9, "Board 2", "Board 1");
  for (const char* figure :
       {"108\n", "47 (43.5%)", "28 (25.9%)", "14 (13.0%)", "19 (17.6%)", "+14 frames (+29.8%)"}) {
    EXPECT_PRED_FORMAT2(IsSubstring, figure, table);
  }
  EXPECT_PRED_FORMAT2(IsSubstring, R"("alone": 47, "fused": 61)",
                      json_text(coverage_json(coverage, 1)));
}

TEST(CoverageTable, NeverDividesByZero) {
  EXPECT_PRED_FORMAT2(::testing::IsNotSubstring, "nan", coverage_table({}, 0, "a", "b"));
}

}  // namespace
}  // namespace ocelli::fusion
