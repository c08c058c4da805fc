#include "host/eval/training_images.h"

#include "host/base/file.h"
#include "host/testing/testing.h"

namespace ocelli {
namespace {

class Scoring : public ::testing::Test {
 protected:
  // One picture for each letter, which is all that its file holds. Capitals are in the val split.
  Inspection set_of(std::string_view letters) {
    Inspection inspection;
    inspection.dataset.labels = {"cat"};
    for (const char letter : letters) {
      Sample& sample = inspection.dataset.samples.emplace_back();
      sample.image = folder_ / std::to_string(files_++);
      sample.objects = {{{0, 0, 1, 1}}};
      sample.split = std::isupper(letter) != 0 ? Split::kVal : Split::kTrain;
      write_file(sample.image, std::string(1, static_cast<char>(std::tolower(letter))));
    }
    return inspection;
  }

  Graph trained_on(std::string_view letters) {
    TrainingImages seen;
    seen.add(set_of(letters).dataset);
    Graph model;
    seen.store_in(model);
    return model;
  }

  static std::string letters_of(const ScoredImages& scored) {
    std::string letters;
    for (const Sample& sample : scored.dataset.samples) letters += as_text(read_file(sample.image));
    return letters;
  }

  TemporaryFolder folder_;
  int files_ = 0;
};

TEST_F(Scoring, LeavesOutTrainingImagesWhateverTheirNamesAndSplit) {
  const Graph model = trained_on("abcDE");
  const ScoredImages same = images_to_score(set_of("abcDE"), model, "");
  EXPECT_EQ(letters_of(same), "de");
  EXPECT_EQ(same.split, "val");
  EXPECT_EQ(same.left_out, 3);
  EXPECT_EQ(letters_of(images_to_score(set_of("xeAdBa"), model, "")), "xed");
  EXPECT_EQ(letters_of(images_to_score(set_of("AbcDe"), model, "val")), "d");
  EXPECT_EQ(images_to_score(set_of("xyZ"), model, "").note(), "");
  EXPECT_ERROR(images_to_score(set_of("aB"), model, ""),
               "all 2 images to score trained this model");
}

TEST_F(Scoring, ScoresTrainingImagesOnlyWhenAskedAndSaysSo) {
  const ScoredImages all = images_to_score(set_of("abcDE"), trained_on("abcDE"), "all");
  EXPECT_EQ(letters_of(all), "abcde");
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "3 of these images trained", all.note());
}

TEST_F(Scoring, TakesTheSetsOwnSplitOrThatOfAnEarlierReleasesModel) {
  Inspection set = set_of("abC");
  Graph model;
  EXPECT_EQ(images_to_score(set, model, "").split, "all");
  model.metadata[kTrainedOnKey] = training_fingerprint(set.dataset);
  EXPECT_EQ(letters_of(images_to_score(set, model, "")), "c");
  EXPECT_EQ(images_to_score(set, model, "").note(), "");
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "does not list its training images",
                      images_to_score(set_of("abcD"), model, "").note());
  set.dataset.samples[0].split = Split::kTest;
  EXPECT_EQ(letters_of(images_to_score(set, model, "")), "a");
}

TEST(TrainingImages, RefusesADamagedList) {
  EXPECT_EQ(TrainingImages("00000000002aabcdefabcdef").text(), "00000000002aabcdefabcdef");
  for (const char* text : {"2a", "00000000002g", "00000000002a0", "-0000000002a"}) {
    EXPECT_ERROR(TrainingImages{text}, "damaged");
  }
}

}  // namespace
}  // namespace ocelli
