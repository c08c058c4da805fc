#include "host/fleet/hub/recording.h"

#include "host/base/file.h"
#include "host/testing/testing.h"

namespace ocelli::fleet {
namespace {

constexpr size_t kStartBytes = 11;

class Recorded : public ::testing::Test {
 protected:
  Recorded() {
    Recorder recorder(folder_ / "whole");
    for (int i = 1; i <= 10; ++i) recorder.add({Event::Kind::kText, 1000 * i, 7, {'a', 'b', 'c'}});
    bytes_ = read_file(folder_ / "whole");
  }

  // The number of events, and what is said of the file.
  std::string played(const std::vector<uint8_t>& bytes) const {
    std::vector<uint8_t> copy = bytes;
    Recording recording({fmemopen(copy.data(), copy.size(), "rb"), std::fclose}, "run");
    int events = 0;
    const std::string error = testing::error_of([&] {
      while (recording.next()) ++events;
    });
    return std::to_string(events) + " " + error + recording.warning();
  }

  const TemporaryFolder folder_;
  std::vector<uint8_t> bytes_;
};

TEST_F(Recorded, SaysSoWhicheverByteIsDamaged) {
  EXPECT_EQ(played(bytes_), "10 ");
  for (size_t i = kStartBytes; i < bytes_.size(); ++i) {
    std::vector<uint8_t> damaged = bytes_;
    damaged[i] ^= 0x10;
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, "damaged after", played(damaged)) << i;
  }
}

TEST_F(Recorded, TellsAWipedBlockFromAPowerCut) {
  const size_t middle = kStartBytes + (bytes_.size() - kStartBytes) / 2;
  std::fill_n(&bytes_[middle], 64, 0);
  EXPECT_EQ(played(bytes_), "5 run: it is damaged after 5.0 s");
  std::fill(bytes_.begin() + middle, bytes_.end(), 0);
  EXPECT_TRUE(played(bytes_).starts_with("5 run: it is cut short"));
  bytes_.resize(middle - 2);
  EXPECT_TRUE(played(bytes_).starts_with("4 run: it is cut short"));
}

TEST_F(Recorded, FindsAWipedBlockInTheFirstVersion) {
  std::vector<uint8_t> old =
      read_file(testing::source_path("host/testing/released/0.1.0/fleet.run"));
  EXPECT_TRUE(played(old).ends_with(" "));
  std::fill_n(&old[old.size() / 2], 512, 0);
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "run: it is damaged after", played(old));
}

}  // namespace
}  // namespace ocelli::fleet
