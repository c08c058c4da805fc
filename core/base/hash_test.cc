#include "core/base/hash.h"

#include <gtest/gtest.h>

#include <string_view>

namespace ocelli {
namespace {

TEST(Fnv1a, GivesThePublishedValues) {
  using namespace std::literals;
  EXPECT_EQ(fnv1a(""sv), 0x811C9DC5);
  EXPECT_EQ(fnv1a("foobar"sv), 0xBF9CF968);
  EXPECT_EQ(fnv1a<uint64_t>("foobar"sv), 0x85944171F73967E8);
}

}  // namespace
}  // namespace ocelli
