#include "host/base/key_file.h"

#include "host/base/file.h"
#include "host/testing/testing.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

TEST(KeyFile, IsPrivateFreshAndNeverReplaced) {
  const TemporaryFolder folder;
  make_key_file(folder / "a.key");
  make_key_file(folder / "b.key");
  EXPECT_EQ(fs::status(folder / "a.key").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  const wire::Key key = read_key_file(folder / "a.key");
  EXPECT_FALSE(std::ranges::equal(key.bytes, read_key_file(folder / "b.key").bytes));
  EXPECT_ERROR(make_key_file(folder / "a.key"), "exists");
  EXPECT_TRUE(std::ranges::equal(key.bytes, read_key_file(folder / "a.key").bytes));
}

TEST(KeyFile, SurvivesAnEditorAndIsNeverQuoted) {
  const TemporaryFolder folder;
  write_file(folder / "key", "\xEF\xBB\xBF" + std::string(62, 'A') + "0f\r\n");
  EXPECT_EQ(read_key_file(folder / "key").bytes[31], 15);
  for (const std::string& bad :
       {std::string(63, 'a'), std::string(63, 'a') + "g", std::string(64, '0')}) {
    write_file(folder / "key", bad);
    const std::string message = testing::error_of([&] { read_key_file(folder / "key"); });
    EXPECT_NE(message.find("not a fleet key"), std::string::npos);
    EXPECT_EQ(message.find(bad.substr(0, 8)), std::string::npos);
  }
}

}  // namespace
}  // namespace ocelli
