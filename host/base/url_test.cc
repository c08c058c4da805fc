#include "host/base/url.h"

#include <fmt/core.h>

#include <random>

#include "host/testing/testing.h"

namespace ocelli {
namespace {

TEST(Url, ShowsNothingPastThePort) {
  const std::pair<const char*, const char*> cases[] = {
      {"rtsp://cam.invalid/user=admin&password=x&channel=1", "rtsp://cam.invalid"},
      {"http://cam/v.cgi?pwd=a@b", "http://cam"},
      {"http://cam.invalid:81/v.cgi?pwd=a@b.c", "http://cam.invalid:81"},
      {"http://me:pw@192.0.2.1:81/me/a@b/live", "http://192.0.2.1:81"},
      {"rtsp://me:p@ss@cam:554/live", "rtsp://cam:554"},
      {"rtsp://me:p/s#s@cam:554/live", "rtsp://cam:554"},
      {"rtsp://me:12/34@192.0.2.1/live", "rtsp://192.0.2.1"},
      {"rtsp://me:pw@[2001:db8::1]:554?token=1", "rtsp://[2001:db8::1]:554"},
      {"rtsp://me:p@s/s@cam/live", "rtsp://(hidden)"},
      {"rtsp://me:password", "rtsp://(hidden)"},
      {"rtsp://cam;password=x", "rtsp://(hidden)"},
      {"rtsp:/me:pw@cam/live", "(hidden)"},
      {"me:pw@cam/live", "(hidden)"},
      {"me@home/a?.mp4", "me@home/a?.mp4"},
      {"cam:1.mp4", "cam:1.mp4"}};
  for (const auto& [source, shown] : cases) EXPECT_EQ(shown_source(source), shown);
}

TEST(Url, ShowsNoPartOfAnyPassword) {
  const char* const parts[] = {"Q", "Q", "7", "@", ":", "/", "?",  "#",
                               "&", "=", "%", "[", "]", " ", "://"};
  std::mt19937 random(1);
  for (int i = 0; i < 5000; ++i) {
    std::string password;
    for (int length = 1 + random() % 8; length > 0; --length)
      password += parts[random() % std::size(parts)];
    for (const std::string host : {"cam", "cam:81", "cam.invalid:81", "192.0.2.1"}) {
      for (const std::string& url : {fmt::format("rtsp://me:{}@{}/live", password, host),
                                     fmt::format("rtsp://{}/user=me&password={}", host, password),
                                     fmt::format("rtsp://me:{0}@{1}/v?pwd={0}", password, host)}) {
        const std::string shown = shown_url(url);
        ASSERT_TRUE(shown == "rtsp://" + host || shown == "rtsp://(hidden)")
            << url << " as " << shown;
      }
    }
  }
}

TEST(Url, IsHiddenWhereAMessageQuotesAnArgument) {
  const char* const arguments[] = {"detect", "rtsp://me:pw@cam/a", "--out=http://cam/?pwd=x"};
  EXPECT_EQ(without_urls("rtsp://me:pw@cam/a: no such file, nor http://cam/?pwd=x", arguments),
            "rtsp://cam: no such file, nor http://cam");
}

}  // namespace
}  // namespace ocelli
