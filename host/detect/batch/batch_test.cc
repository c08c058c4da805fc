#include "host/detect/batch/batch.h"

#include <nlohmann/json.hpp>

#include "host/base/file.h"
#include "host/data/load.h"
#include "host/detect/batch/label_names.h"
#include "host/detect/batch/sources.h"
#include "host/media/video.h"
#include "host/testing/spot_model.h"
#include "host/testing/testing.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

// `spots` bright squares in a row.
Image picture_of(int spots) {
  Image picture(480, 80);
  const testing::SpotPicture row(80 * spots, 80, 24, 80);
  for (int y = 0; y < 80; ++y) {
    std::copy_n(&row.pixels[y * row.width * 3], row.width * 3, &picture.pixels[y * 480 * 3]);
  }
  return picture;
}

class BatchTest : public ::testing::Test {
 protected:
  BatchSummary run(const std::vector<std::string>& names) {
    options_.sources.clear();
    for (const std::string& name : names) options_.sources.push_back(folder_ / name);
    options_.threads = 3;
    lines_.clear();
    const size_t prefix = folder_.path().string().size() + 1;
    const std::string labels[] = {"spot"};
    return run_batch(testing::spot_model(24), options_,
                     {[&](const FrameResult& result) {
                        lines_.push_back(text_line(result, labels).substr(prefix));
                      },
                      [&](const std::string& why) { lines_.push_back(why.substr(prefix)); }});
  }

  TemporaryFolder folder_;
  BatchOptions options_;
  std::vector<std::string> lines_;
};

TEST_F(BatchTest, GoesThroughAFolderInOrderAndPastBrokenFiles) {
  write_image(folder_ / "in/f10.png", picture_of(1));
  write_image(folder_ / "in/f2.JPG", picture_of(2));
  write_image(folder_ / "in/more/a.png", picture_of(5));
  write_image(folder_ / "in/.hidden.png", picture_of(1));
  write_file(folder_ / "in/f3.jpg", "not a picture");
  write_file(folder_ / "in/notes.txt", "");
  fs::create_directory_symlink(folder_ / "in", folder_ / "in/more/loop");
  const BatchSummary summary = run({"in"});
  EXPECT_EQ(
      lines_,
      (std::vector<std::string>{
          "in/f2.JPG: 2 spot",
          "in/f3.jpg: it is damaged, or not a JPEG, PNG, BMP, TIFF, WebP, PNM, HEIC or AVIF image",
          "in/f10.png: 1 spot", "in/more/a.png: 5 spot"}));
  EXPECT_EQ(summary.failures, 1);
}

TEST_F(BatchTest, DrawsEverySourceAndNeverOverOne) {
  write_image(folder_ / "a/x.png", picture_of(1));
  write_image(folder_ / "b/x.png", picture_of(2));
  options_.draw = folder_ / "a/out";
  for (int again = 0; again < 2; ++again) EXPECT_EQ(run({"a", "b"}).frames, 2);
  EXPECT_NE(read_image(options_.draw / "x.png").pixels, picture_of(1).pixels);
  EXPECT_TRUE(fs::exists(options_.draw / "x-2.png"));
  options_.draw = folder_ / "a";
  EXPECT_ERROR(run({"a"}), "would overwrite");
  EXPECT_EQ(read_image(folder_ / "a/x.png").pixels, picture_of(1).pixels);
  options_.draw = folder_ / "b";
  EXPECT_ERROR(run({"a/x.png"}), "x.png: it is not a picture or video that Ocelli drew");
  EXPECT_EQ(read_image(folder_ / "b/x.png").pixels, picture_of(2).pixels);
}

TEST_F(BatchTest, TakesAVideoFrameByFrame) {
  VideoWriter writer(folder_ / "v.mp4", 10, VideoWriter::kFootage);
  for (int spots = 1; spots <= 5; ++spots) writer.add(picture_of(spots));
  writer.finish();
  options_.every = 2;
  options_.draw = folder_ / "out";
  for (const bool estimate : {false, true}) {
    options_.detect.estimate_size = estimate;
    run({"v.mp4"});
    EXPECT_EQ(lines_, (std::vector<std::string>{"v.mp4 frame 0: 1 spot", "v.mp4 frame 2: 3 spot",
                                                "v.mp4 frame 4: 5 spot"}));
    EXPECT_EQ(VideoReader(folder_ / "out/v.mp4").frames(), 3);
  }
}

TEST_F(BatchTest, DrawsAVideoAtItsOwnPace) {
  VideoWriter writer(folder_ / "v.mp4", 10, VideoWriter::kFootage);
  for (const double seconds : {0.0, 0.1, 0.2, 3.0, 3.5}) writer.add(picture_of(1), seconds);
  writer.finish();
  options_.every = 2;
  options_.draw = folder_ / "out";
  EXPECT_EQ(run({"v.mp4"}).failures, 0);
  VideoReader drawn(folder_ / "out/v.mp4");
  for (const double seconds : {0.0, 0.2, 3.5}) {
    ASSERT_TRUE(drawn.skip());
    EXPECT_NEAR(drawn.seconds(), seconds, 1e-4);
  }
}

TEST(Sources, NamesEachFileThatIsSkipped) {
  const TemporaryFolder folder;
  for (const char* name : {"a.HEIC", "a.txt", "b.CR2", "c.jpg_large"})
    write_file(folder / name, "");
  const std::string arguments[] = {folder.path(), "rtsp://me:pw@cam.invalid/1",
                                   "rtsp://cam.invalid/2?pwd=x"};
  std::vector<std::string> notes;
  const Log note = [&](const std::string& line) { notes.push_back(fs::path(line).filename()); };
  const std::vector<Source> sources = find_sources(arguments, {}, note, note);
  ASSERT_EQ(sources.size(), 3);
  EXPECT_EQ(sources[1].name, "rtsp://cam.invalid");
  EXPECT_EQ(sources[2].name, "rtsp://cam.invalid (2)");
  ASSERT_EQ(notes.size(), 2);
  EXPECT_TRUE(notes[0].starts_with("b.CR2: skipped: its format is unsupported"));
  EXPECT_TRUE(notes[1].starts_with("c.jpg_large: skipped"));
}

TEST_F(BatchTest, SavesADataSetAndKeepsCorrections) {
  write_image(folder_ / "in/a.png", picture_of(1));
  write_image(folder_ / "in/b.png", picture_of(3));
  options_.save_labels = folder_ / "set";
  run({"in"});
  write_file(folder_ / "set/labels/a.txt", "");
  EXPECT_EQ(run({"in"}).labels_kept, 2);
  const Dataset set = load_dataset(options_.save_labels);
  EXPECT_EQ(set.labels, std::vector<std::string>{"spot"});
  ASSERT_EQ(set.samples.size(), 2);
  EXPECT_TRUE(set.samples[0].objects.empty());
  ASSERT_EQ(set.samples[1].objects.size(), 3);
  EXPECT_NEAR(set.samples[1].objects[0].box.width(), 24, 0.5);

  write_file(folder_ / "set/labels/classes.txt", "cat\n");
  EXPECT_ERROR(run({"in"}), "lists other classes");
}

TEST_F(BatchTest, SavesAnotherPictureOfTheSameNameUnderAnother) {
  write_image(folder_ / "monday/a.png", picture_of(1));
  write_image(folder_ / "tuesday/a.png", picture_of(2));
  write_image(folder_ / "wednesday/A.bmp", picture_of(3));
  options_.save_labels = folder_ / "set";
  for (const char* card : {"monday", "tuesday", "wednesday"}) EXPECT_EQ(run({card}).labels_kept, 0);
  EXPECT_EQ(run({"tuesday"}).labels_kept, 1);
  std::multiset<size_t> objects;
  for (const Sample& sample : load_dataset(options_.save_labels).samples) {
    objects.insert(sample.objects.size());
  }
  EXPECT_EQ(objects, (std::multiset<size_t>{1, 2, 3}));
}

TEST(FrameResult, IsJsonWhateverTheNames) {
  const std::string labels[] = {"a", "say \"b\""};
  const FrameResult result = {"caf\xE9\n.jpg", false, 0, 9, 9, {{{1, 2, 3, 4.5F}, 0.5F, 1}}};
  const auto json = nlohmann::json::parse(json_line(result, labels));
  EXPECT_EQ(json["detections"],
            R"([{"label": "say \"b\"", "score": 0.5, "box": [1, 2, 3, 4.5]}])"_json);
  EXPECT_EQ(json["counts"][labels[1]], 1);
}

TEST(LabelNames, ComeFromAFileAsWindowsSavesIt) {
  const TemporaryFolder folder;
  write_file(folder / "names.txt", "\xEF\xBB\xBFtraffic light\r\n\r\ncar \r\n");
  EXPECT_EQ(label_names({folder / "names.txt"}),
            (std::vector<std::string>{"traffic light", "car"}));
  EXPECT_ERROR(label_names({folder / "missing.txt"}), "missing.txt");
}

}  // namespace
}  // namespace ocelli
