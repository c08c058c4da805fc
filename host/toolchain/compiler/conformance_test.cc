// Holds the engine to digests of the outputs of TFLite Micro's own package, which
// bench/record_conformance.py writes to conformance_digests.txt.
#include "host/testing/conformance.h"

#include <fmt/core.h>

#include <fstream>
#include <iterator>
#include <map>
#include <sstream>

#include "core/base/hash.h"
#include "host/testing/testing.h"
#include "host/toolchain/compiler/session.h"
#include "host/toolchain/model/reference_interpreter.h"

namespace ocelli {
namespace {

using Digests = std::map<std::string, std::vector<std::string>>;  // by family, then seed

Digests recorded() {
  std::ifstream file(testing::source_path("host/toolchain/compiler/conformance_digests.txt"));
  Digests digests;
  for (std::string line, family; std::getline(file, line);) {
    std::istringstream words(line);
    if (words >> family && family != "#") {
      digests[family].assign(std::istream_iterator<std::string>(words), {});
    }
  }
  return digests;
}

void expect_recorded(const std::vector<testing::ConformanceCase>& cases) {
  ASSERT_FALSE(cases.empty());
  Digests digests = recorded();
  for (const auto& [family, seed, graph, input] : cases) {
    SCOPED_TRACE(
        fmt::format("{}, seed {}. If the model is new or has changed, run "
                    "bench/record_conformance.py",
                    family, seed));
    ASSERT_LT(seed, digests[family].size());
    const std::vector<uint8_t> output = Session(compile(graph)).infer(input);
    EXPECT_EQ(fmt::format("{:08x}", fnv1a(output)), digests[family][seed]);
    // The other kernel sets are held to the reference interpreter, so it is held to this too.
    if (seed > 0 && macs(graph) > 20'000'000) continue;
    EXPECT_TRUE(run_reference(graph, input) == output);
  }
}

TEST(Conformance, SeededModelsGiveTheBytesOfTfliteMicro) {
#if defined(__clang__) || !defined(__x86_64__)
  // The generator's draws depend on the order in which arguments are evaluated.
  GTEST_SKIP() << "skipped: the digests are of the models that GCC generates on x86-64";
#endif
  expect_recorded(testing::seeded_cases(recorded().at("CONV_2D").size()));
}

TEST(Conformance, BuiltInModelsGiveTheBytesOfTfliteMicro) {
  expect_recorded(testing::built_in_cases());
}

}  // namespace
}  // namespace ocelli
