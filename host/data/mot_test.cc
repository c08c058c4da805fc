#include "host/data/mot.h"

#include "host/testing/testing.h"

namespace ocelli {
namespace {

TEST(Mot, ReadsRowsHoweverTheyAreSaved) {
  for (const char* text :
       {"3,-1,1.5,2,10,20,0.5,2,1", "\r\n3, -1, 1.5, 2, 10, 20, 0.5, 2, 1,\r\n,,,\r\n",
        "frame;id\n3;-1;1,5;2;10;20;0,5;2;1", "3.0\t-1  1.5 2 1e1 20 .5 2 1"}) {
    const std::vector<MotRow> rows = parse_mot_rows(text, "det.txt");
    ASSERT_EQ(rows.size(), 1U) << text;
    EXPECT_EQ(rows[0].frame, 3);
    EXPECT_EQ(iou(rows[0].box, {1.5F, 2, 11.5F, 22}), 1);
    EXPECT_EQ(rows[0].score, 0.5F);
    EXPECT_EQ(rows[0].label, 2);
  }
}

TEST(Mot, APositionIsNoClass) {
  EXPECT_EQ(parse_mot_rows("1,1,0,0,5,5,1,4,2,0", "gt.txt").at(0).label, -1);
}

TEST(Mot, NamesTheLineAtFault) {
  EXPECT_ERROR(parse_mot_rows("1,1,0,0,5,5\n1,1,0,0,nan,5", "det.txt"), "det.txt:2: expected");
  EXPECT_ERROR(parse_mot_rows("-1,1,0,0,5,5", "det.txt"), "det.txt:1: the frame");
  EXPECT_ERROR(parse_mot_rows("1,1,0,0,1e30,5", "det.txt"), "beyond");
}

TEST(Mot, CountsFramesFromOne) {
  const std::vector<MotRow> rows = parse_mot_rows("4,1,0,0,5,5\n0,1,0,0,5,5", "det.txt");
  EXPECT_EQ(rows.at(0).frame, 5);
  EXPECT_EQ(rows.at(1).frame, 1);
}

TEST(Mot, RefusesAFrameFarBeyondItsRows) {
  EXPECT_ERROR(parse_mot_rows("1,1,0,0,5,5\n8000000,1,0,0,5,5", "det.txt"),
               "det.txt:2: frame 8000000 is too late");
  EXPECT_NO_THROW(check_frame_count(2'160'000, 50'000, "a day's det.txt"));
}

TEST(Mot, NeverTakesThousandsForAFraction) {
  for (const char* row : {"1,1,0,0,\"1,200\",5", "1;1;10,5;0;1.200;5", "1\t1\t0.5\t0\t1,200\t5"}) {
    EXPECT_ERROR(parse_mot_rows(row, "gt.txt"), "thousands");
  }
  for (const char* row : {"sep=,\n1,1,0,0,1.250,5", "1;1;0;0;1,250;5,5"}) {
    EXPECT_EQ(parse_mot_rows(row, "gt.txt").at(0).box.x2, 1.25F) << row;
  }
}

TEST(Mot, ReadsASequence) {
  const MotSequence sequence = parse_mot_sequence(
      "[Sequence]\r\nIMWIDTH = 640 ; px\r\nimHeight=480\r\nframeRate=7.5", "a/seqinfo.ini");
  EXPECT_EQ(sequence.width, 640);
  EXPECT_EQ(sequence.frame_rate, 7.5);
  EXPECT_EQ(sequence.image(12), "a/img1/000012.jpg");
  EXPECT_NEAR(parse_mot_sequence("imWidth=9\nimHeight=9\nframeRate=24000/1001", "").frame_rate,
              23.976, 1e-3);
  EXPECT_ERROR(parse_mot_sequence("imWidth=640", "seqinfo.ini"), "imHeight is missing");
}

}  // namespace
}  // namespace ocelli
