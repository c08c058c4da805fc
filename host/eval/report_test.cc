#include "host/eval/report.h"

#include <cmath>

#include "host/base/file.h"
#include "host/media/image.h"
#include "host/testing/testing.h"

namespace ocelli {
namespace {

size_t count(const std::string& text, const std::string& part) {
  size_t found = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
  return found;
}

TEST(ReportHeading, DrawsEachVerdictAndKeepsUsersTextAsText) {
  const TemporaryFolder folder;
  const std::string hostile = "<b a='\">";
  const std::filesystem::path image = folder / (hostile + ".png");
  write_image(image, Image(2000, 100));
  const Dataset truth{{hostile},
                      {{image, 2000, 100, {{{0, 0, 9, 9}}, {{20, 0, 29, 9}}}, {}, {}, {}}}};
  const std::vector<std::vector<Detection>> found{
      {{{0, 0, 9, 9}, 0.9F}, {{50, 0, 59, 9}, 0.8F}, {{70, 0, 79, 9}, 0.1F}}};
  const Plot curve{hostile, hostile, hostile, {{hostile, {{1, 2}, {2, NAN}, {3, INFINITY}}}}};
  const std::string html = report_page({hostile, {{hostile, hostile}}, {curve, {}}}, truth, found,
                                       score(truth, found, {0.5F}));
  for (const char* once : {"<rect class='hit' x='0.0'", "<rect class='miss' x='20.0'",
                           "<rect class='false'", "href='data:image/jpeg;base64,/9j/"}) {
    EXPECT_EQ(count(html, once), 1U) << once;
  }
  for (const char* never : {"<b ", "'nan", ",nan", "http:", "https:"}) {
    EXPECT_EQ(count(html, never), 0U) << never;
  }
}

}  // namespace
}  // namespace ocelli
