#include "host/studies/occlusion/study.h"

#include <random>

#include "host/base/file.h"
#include "host/studies/occlusion/results.h"
#include "host/testing/testing.h"

namespace ocelli::occlusion {
namespace {

constexpr Box kCar{40, 30, 120, 90};

// One grey picture again and again, with a car labelled in it.
Dataset pictures(const TemporaryFolder& folder, int count, int groups) {
  write_image(folder / "a.png", Image(160, 120, 128));
  Dataset set{{"car"}, {}};
  for (int i = 0; i < count; ++i) {
    set.samples.push_back(
        {folder / "a.png", 160, 120, {{kCar}}, {}, {}, std::to_string(i % groups)});
  }
  return set;
}

// A detector that is exact, but misses each object with the chance of twice the rate less a half.
Survey stand_in(const Rig& rig) {
  std::mt19937 random(1);
  Survey survey;
  for (const int rate : {0, 30, 50}) {
    for (const Camera& camera : rig.cameras) {
      Footage& footage = survey[rate].emplace_back();
      for (const Sample& sample : camera.truth.samples) {
        footage.detections.emplace_back();
        if (static_cast<int>(random() % 100) < 2 * rate - 50) continue;
        footage.detections.back().push_back({sample.objects[0].box, 0.9F});
      }
      footage.candidates = footage.detections;
    }
  }
  return survey;
}

TEST(Cutout, CoversItsShareOfTheBoxUnlessClipped) {
  for (const float place : {0.0F, 0.3F, 1.0F}) {
    const Box square = cutout(kCar, 0.5F, place, place);
    EXPECT_NEAR(square.width(), square.height(), 1e-3);
    EXPECT_NEAR(overlap_area(square, kCar), kCar.area() / 2, 0.1);
    EXPECT_FLOAT_EQ(cutout({0, 0, 10, 80}, 0.5F, place, place).area(), 10 * 20);
  }
}

TEST(Rig, BlacksOutTheObjectWhereTheWarpPutIt) {
  const TemporaryFolder folder;
  const Rig rig = make_rig(RigKind::kWarped, pictures(folder, 1, 1), 0);
  for (size_t camera = 0; camera < 3; ++camera) {
    const Image image = occluded(clear_picture(rig, camera, 0), rig, camera, 0, 0.3F);
    const Box box = scaled(rig.cameras[camera].truth.samples[0].objects[0].box, 0.25F, 0.25F);
    EXPECT_EQ(iou(box, kCar) > 0.99F, camera == 0);
    float black = 0, inside = 0;
    for (int y = 0; y < image.height; ++y) {
      for (int x = 0; x < image.width; ++x) {
        if (image.pixels[3 * (y * image.width + x)] != 0) continue;
        ++black;
        inside += overlap_area(box, {x + 0.0F, y + 0.0F, x + 1.0F, y + 1.0F});
      }
    }
    EXPECT_NEAR(black / box.area(), 0.3, 0.03);
    EXPECT_GT(inside / black, 0.95);
  }
}

TEST(Rig, KeepsEachObjectInOneFold) {
  const TemporaryFolder folder;
  const Rig rig = make_rig(RigKind::kAround, pictures(folder, 16, 4), 0);
  for (size_t i = 0; i < rig.moments.size(); ++i) {
    EXPECT_EQ(rig.moments[i].fold, std::stoi(rig.cameras[2].sources[i].group) % 2);
  }
  EXPECT_ERROR(make_rig(RigKind::kAround, pictures(folder, 4, 2), 0), "3 views of one object");
  EXPECT_ERROR(make_rig(RigKind::kCameras, pictures(folder, 5, 2), 0), "not synchronised");
  EXPECT_ERROR(make_rig(RigKind::kCameras, pictures(folder, 5, 1), 0), "2 to 9 cameras");
}

TEST(Study, HasThePapersSettings) {
  EXPECT_EQ(
      rate_settings(std::array{30, 50}, 3),
      (std::vector<std::vector<int>>{{30, 30, 30}, {30, 30, 50}, {30, 50, 50}, {50, 50, 50}}));
}

TEST(Study, APeerFillsInWhatOneViewMisses) {
  const TemporaryFolder folder;
  const Rig rig = make_rig(RigKind::kWarped, pictures(folder, 1, 1), 0);
  const Survey survey = stand_in(rig);
  const Study study = compare(rig, survey, std::array{30, 50});
  ASSERT_EQ(study.two_views.size(), 6U);
  ASSERT_EQ(study.three_views.size(), 12U);

  const Row& row = study.lopsided();
  EXPECT_EQ(row.rates[row.view], 50);
  EXPECT_NEAR(row["one_view"].map, 0.5, 0.1);
  EXPECT_EQ(row["wbf_alone"].map, row["one_view"].map);
  EXPECT_GT(row["wbf"].map, 0.85);
  EXPECT_GT(row["ocelli"].map, 0.85);
  EXPECT_NEAR(row["wbf"].bytes, 2 + 10 * 0.7, 1);
  EXPECT_EQ(study.three_views[2]["wbf_two_views"].map, study.three_views[2]["one_view"].map);
  EXPECT_GT(study.won_back(0).value_or(0), 0.8);
  EXPECT_NE(to_html(study, rig, survey, {}).find("synthetic"), std::string::npos);
}

}  // namespace
}  // namespace ocelli::occlusion
