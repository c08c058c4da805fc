// Headless Chromium, for tests of pages.
#pragma once

#include "host/testing/fleet/site.h"

namespace ocelli::fleet {

// The page once its script has run, as a phone-sized Chromium has it.
inline std::string rendered(const std::string& url) {
  const TemporaryFolder profile;
  Process chromium(
      {"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-zygote",
       "--disable-dev-shm-usage", "--no-proxy-server", "--disable-background-networking",
       "--disable-component-update", "--disable-crash-reporter",
       "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
       "--user-data-dir=" + profile.path().string(), "--window-size=390,800",
       "--virtual-time-budget=400", "--dump-dom", url},
      profile.path());
  EXPECT_EQ(chromium.finish(), 0) << chromium.output();
  return chromium.output();
}

}  // namespace ocelli::fleet
