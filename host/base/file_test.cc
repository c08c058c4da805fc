#include "host/base/file.h"

#include <gtest/gtest.h>

#include "host/testing/testing.h"

namespace ocelli {
namespace {

TEST(File, ReplacesAFileAndLeavesNoDraft) {
  const TemporaryFolder folder;
  write_file(folder / "new/a.txt", "old");
  write_file(folder / "new/a.txt", "hi");
  EXPECT_EQ(read_file(folder / "new/a.txt"), (std::vector<uint8_t>{'h', 'i'}));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "new"), {}), 1);
}

TEST(File, WritesThroughALink) {
  const TemporaryFolder folder;
  write_file(folder / "real", "old");
  std::filesystem::create_symlink(folder / "real", folder / "link");
  write_file(folder / "link", "x");
  EXPECT_EQ(read_file(folder / "real"), std::vector<uint8_t>{'x'});
}

TEST(File, ErrorsNameTheCause) {
  const TemporaryFolder folder;
  write_file(folder / "a", "12345");
  EXPECT_ERROR(read_file(folder / "missing"), "No such file");
  EXPECT_ERROR(read_file(folder.path()), "Is a directory");
  EXPECT_ERROR(read_file(folder / "a", 4), "limit of 4 bytes");
  EXPECT_ERROR(write_file(folder / "a/b", "x"), "Not a directory");
}

}  // namespace
}  // namespace ocelli
