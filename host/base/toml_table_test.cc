#include "host/base/toml_table.h"

#include "host/base/file.h"
#include "host/testing/testing.h"

namespace ocelli {
namespace {

toml::table parsed(const std::string& text) {
  const TemporaryFolder folder;
  write_file(folder / "a.toml", text);
  return parse_toml(folder / "a.toml");
}

std::string repeated(const std::string& part, int times) {
  std::string text;
  while (times-- > 0) text += part;
  return text;
}

TEST(Toml, RefusesAKeyThatIsTooDeep) {
  for (const char* part : {"a.", "1 .", "'='.", R"("\"#".)"}) {
    const std::string key = repeated(part, 100'000) + "z";
    for (const std::string& line : {key + " = 1", "[" + key + "]", "[[" + key + "]]",
                                    R"(t = {s = """a"""", )" + key + " = 1}"}) {
      EXPECT_ERROR(parsed("# it's\n" + line), "a.toml:2: a key is nested more than 16 levels");
    }
  }
  EXPECT_ERROR(parsed("a = " + repeated("[", 200'000)), "a.toml:1:");
}

TEST(Toml, TakesDotsThatAreNotInKeys) {
  const std::string dots(40, '.');
  const std::string text = "# " + dots + "\na.b = '" + dots + "'\nc = \"\"\"\n\"" + dots +
                           "\"\"\"\nd = [" + repeated("1.5, ", 40) + "]\ne = ''";
  EXPECT_EQ(parsed(text).size(), 4);
}

}  // namespace
}  // namespace ocelli
