#include "host/toolchain/model/boards.h"

#include "host/testing/testing.h"

namespace ocelli {
namespace {

TEST(Boards, AreFoundHoweverTheNameIsTyped) {
  for (const char* name : {"esp32-s3", "ESP32S3", "esp32_s3"})
    EXPECT_EQ(find_board(name).name, "esp32-s3");
  EXPECT_ERROR(find_board("uno"), "unknown board 'uno'; the boards are coral-micro, ");
}

}  // namespace
}  // namespace ocelli
