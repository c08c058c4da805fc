// A folder in which tests write small data sets.
#pragma once

#include <fmt/core.h>

#include <cstdlib>
#include <set>

#include "host/base/file.h"
#include "host/data/load.h"
#include "host/data/totals.h"
#include "host/media/drawing.h"
#include "host/media/video.h"
#include "host/testing/testing.h"

namespace ocelli {

class SmallSet : public ::testing::Test {
 protected:
  SmallSet() { setenv("XDG_CACHE_HOME", (folder_ / ".cache").c_str(), 1); }

  // No two pictures are alike.
  void picture(const std::string& name, int width = 200, int height = 100, Box bright = {}) {
    Image image(width, height);
    for (int bit = 0; bit < 8; ++bit) image.pixels[bit * 24 + 1] = (pictures_ >> bit & 1) * 100;
    ++pictures_;
    if (bright.area() > 0) fill_box(image, bright, kWhite);
    write_image(folder_ / name, image);
  }
  static uint8_t grey_of_frame(int frame) { return 30 + 25 * frame; }
  void video(const std::string& name, int frames) {
    VideoWriter writer(folder_ / name, 10, VideoWriter::kFootage);
    for (int i = 0; i < frames; ++i) writer.add(Image(200, 100, grey_of_frame(i)));
    writer.finish();
  }
  void text(const std::string& name, std::string_view content) {
    write_file(folder_ / name, content);
  }
  Inspection inspect(uint32_t seed = 0) { return inspect_dataset(folder_.path(), seed); }

  // Every format's test writes one cat at (20, 10)-(60, 50).
  void expect_the_cat(const char* layout, const char* label = "cat",
                      const char* problem = nullptr) {
    const Inspection found = inspect();
    EXPECT_EQ(found.layout, layout);
    EXPECT_EQ(found.problems.size(), problem ? 1U : 0U) << summary_of(found.problems, 9);
    if (problem) expect_said(problem);
    ASSERT_EQ(found.dataset.samples.size(), 1U);
    const Sample& sample = found.dataset.samples[0];
    EXPECT_EQ(std::pair(sample.width, sample.height), std::pair(200, 100));
    EXPECT_FALSE(sample.image.empty());
    ASSERT_EQ(sample.objects.size(), 1U);
    EXPECT_EQ(found.dataset.labels[sample.objects[0].label], label);
    EXPECT_GT(iou(sample.objects[0].box, {20, 10, 60, 50}), 0.999);
  }

  void expect_said(const char* words) {
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, words, summary_of(inspect().problems, 9));
  }

  // Each picture's path and the left edges of its boxes, as in "a.jpg 20 35; b.jpg".
  std::string contents() {
    std::string text;
    for (const Sample& sample : inspect().dataset.samples) {
      text +=
          (text.empty() ? "" : "; ") +
          (sample.image.empty() ? "?" : sample.image.lexically_relative(folder_.path()).string());
      for (const Object& object : sample.objects) text += fmt::format(" {:.0f}", object.box.x1);
    }
    return text;
  }

  std::multiset<std::string> problems() {
    std::multiset<std::string> kinds;
    for (const Problem& problem : inspect().problems) kinds.insert(problem.kind);
    return kinds;
  }

  static std::string voc(const std::string& box, const std::string& more = "") {
    return "<annotation>" + more + "<object><name>cat</name><bndbox>" + box +
           "</bndbox></object></annotation>";
  }
  static constexpr const char* kYoloRow = "0 0.2 0.3 0.2 0.4";
  static constexpr const char* kCsvHeading = "filename,class,xmin,ymin,xmax,ymax\n";
  static constexpr const char* kVocBox =
      "<xmin>21</xmin><ymin>11</ymin><xmax>60</xmax><ymax>50</ymax>";

  TemporaryFolder folder_;
  int pictures_ = 0;
};

}  // namespace ocelli
