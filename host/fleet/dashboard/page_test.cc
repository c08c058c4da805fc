#include "host/fleet/dashboard/page.h"

#include "host/testing/fleet/browser.h"

namespace ocelli::fleet {
namespace {

TEST(Page, ShowsTheFleetWithNamesAndLabelsAsText) {
  Overview overview;
  const node::Zone zone = {"<u>gate</u>", {{{0, 0}, {9, 9}}, 2}};
  overview.take(
      1,
      node::Profile{
          "<script>alert(1)</script>\xFF", "<i>\"car\"</i>\0bus", node::Method::kAuto, {&zone, 1}});
  overview.take(2, node::Profile{"Shed & <em>yard</em>", "car", node::Method::kAuto, {}});
  const fusion::FusedObject object = {{{10, 20, 60, 70}, 0.5F}, 7, 2};
  node::Report report;
  report.node = 1;
  report.frame = {100, 100};
  report.objects = {&object, 1};
  report.peers[0] = {2, node::Presence::kOnline, true, 0.8F};
  report.metrics.ram_bytes = 1;
  report.metrics.compute_uj = 2500;
  overview.take(report, 0);
  overview.take(1, std::make_shared<Image>(8, 8));
  overview.take({node::Notice::Kind::kOffline, 2}, 0);
  overview.take({node::Notice::Kind::kSameId, 1}, 0);

  const std::string page = rendered(Page(overview, "127.0.0.1:0").url());
  for (const char* text :
       {"<h2>&lt;script&gt;alert(1)&lt;/script&gt;\uFFFD</h2>", "&lt;u&gt;gate&lt;/u&gt;: 0 in",
        "<span>&lt;i&gt;\"car\"&lt;/i&gt; · Shed &amp; &lt;em&gt;yard&lt;/em&gt;</span>",
        "class=\"box peer\"", "left: 10%; top: 20%; width: 50%", "src=\"picture/1?",
        "calibrated 80%", "2.5 mJ", "1 of 2 online", "Offline. What is there is unknown",
        "<p>node 1 exists twice"}) {
    EXPECT_TRUE(has(page, text)) << text << " is not in\n" << page;
  }
}

TEST(Page, IsOnLoopbackAndAnswersOnlyToItsOwnName) {
  const Overview overview;
  const Page page(overview, "");
  EXPECT_TRUE(page.url().starts_with("http://127.0.0.1:"));
  EXPECT_NE(Page(overview, "").url(), page.url());
  EXPECT_TRUE(has(http_get(page.url(), "/", "localhost:1"), "default-src 'self'"));
  EXPECT_TRUE(has(http_get(page.url(), "/state.json"), "200 OK"));
  EXPECT_TRUE(has(http_get(page.url(), "/state.json", "example.test"), "403"));
  EXPECT_TRUE(has(http_get(page.url(), "/../page.cc"), "404"));
  const std::string taken = page.url().substr(7, page.url().size() - 8);
  EXPECT_ERROR(Page(overview, taken), "the port is taken");
}

}  // namespace
}  // namespace ocelli::fleet
