// The split that is made for a set that has none.
#include <algorithm>
#include <cmath>

#include "host/data/testing.h"

namespace ocelli {
namespace {

using HoldOut = SmallSet;

TEST_F(HoldOut, SeededSplitKeepsCopiesTogetherAndRareClassesInTraining) {
  for (int i = 0; i < 40; ++i) {
    const std::string name = std::to_string(i / 2) + "_png.rf." + std::to_string(i);
    picture(name + ".png");
    text(name + ".txt", i == 0 ? "1 .5 .5 .2 .2" : "0 .5 .5 .2 .2");
  }
  std::set<std::string> different;
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const Dataset dataset = inspect(seed).dataset;
    EXPECT_EQ(totals_of(dataset).images_by_split, (std::array<int64_t, 3>{32, 8, 0}));
    EXPECT_EQ(dataset.samples[0].split, Split::kTrain);
    for (int i = 0; i < 40; i += 2)
      EXPECT_EQ(dataset.samples[i].split, dataset.samples[i + 1].split);
    EXPECT_EQ(training_fingerprint(dataset), training_fingerprint(inspect(seed).dataset));
    different.insert(training_fingerprint(dataset));
  }
  EXPECT_GT(different.size(), 15U);
}

// A letter for each sample: t for train, v for val.
std::string splits_of(const Inspection& inspection) {
  std::string letters;
  for (const Sample& sample : inspection.dataset.samples) letters += name_of(sample.split)[0];
  return letters;
}

TEST_F(HoldOut, CopiesOfASequenceStayTogether) {
  for (int sequence = 0; sequence < 6; ++sequence) {
    for (int frame = 1; frame <= 2; ++frame)
      picture(fmt::format("{}-a/img1/{}.png", sequence, frame));
    text(fmt::format("{}-a/gt/gt.txt", sequence), "1,1,20,10,40,40");
    for (const char* copy : {"b", "c"}) {
      std::filesystem::copy(folder_ / fmt::format("{}-a", sequence),
                            folder_ / fmt::format("{}-{}", sequence, copy),
                            std::filesystem::copy_options::recursive);
    }
  }
  for (uint32_t seed = 0; seed < 8; ++seed) {
    const std::string splits = splits_of(inspect(seed));
    EXPECT_EQ(std::ranges::count(splits, 'v'), 6) << splits;
    EXPECT_EQ(splits.find("vvvvvv") % 6, 0U) << splits;
  }
}

TEST_F(HoldOut, SavedFramesAreSplitByTime) {
  for (const char* video : {"door", "door-2"}) {
    for (int i = 0; i < 10; ++i) {
      picture(fmt::format("images/{}-{:06}.jpg", video, 25 * i), 200, 100,
              {20.0F * i, 0, 20.0F * i + 20, 50});
      text(fmt::format("labels/{}-{:06}.txt", video, 25 * i), kYoloRow);
    }
  }
  for (uint32_t seed = 0; seed < 4; ++seed)
    EXPECT_EQ(splits_of(inspect(seed)), "ttttttttvvttttttttvv");
}

TEST_F(HoldOut, NumberedPicturesAreFramesIfNeighboursLookAlike) {
  const auto splits_with_steps_of = [&](float step) {
    for (int i = 0; i < 10; ++i) {
      const float left = std::fmod(step * i, 150.0F);
      picture(fmt::format("img{}.png", i), 200, 100, {left, 20, left + 50, 90});
      text(fmt::format("img{}.txt", i), kYoloRow);
    }
    std::set<std::string> splits;
    for (uint32_t seed = 0; seed < 4; ++seed) splits.insert(splits_of(inspect(seed)));
    return splits;
  };
  EXPECT_EQ(splits_with_steps_of(2), std::set<std::string>{"ttttttttvv"});
  EXPECT_GT(splits_with_steps_of(70).size(), 1U);
}

TEST_F(HoldOut, AVideoForEachClassIsSplitByTime) {
  for (int label = 0; label < 5; ++label) {
    for (int i = 0; i < 5; ++i) {
      picture(fmt::format("{}-{:06}.png", label, i));
      text(fmt::format("{}-{:06}.txt", label, i), fmt::format("{} .5 .5 .2 .2", label));
    }
  }
  EXPECT_EQ(splits_of(inspect()), "ttttvttttvttttvttttvttttv");
}

TEST_F(HoldOut, AFingerprintFollowsTheBytes) {
  for (const char* name : {"a.png", "b.png"}) picture(name);
  std::filesystem::copy(folder_ / "a.png", folder_ / "c.png");
  const auto of = [&](const char* name) {
    Sample sample;
    sample.image = folder_ / name;
    return content_fingerprint(sample);
  };
  EXPECT_EQ(of("a.png"), of("c.png"));
  EXPECT_NE(of("a.png"), of("b.png"));
}

}  // namespace
}  // namespace ocelli
