// Writes the property tests' models, each with an input and a plan, for the fuzzers to start from
// and for conformance.py.
#include <fmt/core.h>

#include "host/base/file.h"
#include "host/testing/conformance.h"
#include "host/toolchain/compiler/compiler.h"
#include "host/toolchain/model/tflite.h"

int main(int argc, char** argv) {
  using namespace ocelli;
  if (argc != 3 && (argc != 4 || argv[3] != std::string_view("--built-in"))) {
    fmt::print(stderr, "usage: random_models FOLDER SEEDS [--built-in]\n");
    return 2;
  }
  const std::filesystem::path folder = argv[1];
  auto cases = testing::seeded_cases(std::stoul(argv[2]));
  if (argc == 4) std::ranges::move(testing::built_in_cases(), std::back_inserter(cases));
  for (const auto& [family, seed, graph, input] : cases) {
    const std::string stem = folder / fmt::format("{}-{}", family, seed);
    write_file(stem + ".tflite", write_tflite(graph));
    write_file(stem + ".bin", input);
    const Target target = seed % 2 == 0 ? Target::kPortable : Target::kHost;
    write_file(stem + ".plan",
               compile(graph, {.target = target, .stream_input = seed % 2 == 1}).plan);
    if (family == "network") {  // with a cache so small that layers copy their weights
      const MemoryModel memory{{512, 32, 4}, 2000};
      write_file(stem + "-copies.plan", compile(graph, {.target = target, .memory = memory}).plan);
    }
    if (target == Target::kHost) {
      write_file(stem + "-avx2.plan", compile(graph, {.kernels = nn::KernelSetId::kAvx2}).plan);
    }
  }
}
