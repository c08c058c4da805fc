// Writes the property tests' models, each with an input and a plan, for the fuzzers to start from
// and for conformance.py.
#include <fmt/core.h>

#include "host/base/file.h"
#include "host/testing/random_graph.h"
#include "host/toolchain/compiler/compiler.h"
#include "host/toolchain/model/operators.h"
#include "host/toolchain/model/tflite.h"

int main(int argc, char** argv) {
  using namespace ocelli;
  if (argc != 3) {
    fmt::print(stderr, "usage: random_models FOLDER SEEDS\n");
    return 2;
  }
  const std::filesystem::path folder = argv[1];
  for (uint32_t seed = 0; seed < std::stoul(argv[2]); ++seed) {
    const auto write = [&](std::string_view kind, const Graph& graph) {
      const std::string stem = folder / fmt::format("{}-{}", kind, seed);
      write_file(stem + ".tflite", write_tflite(graph));
      write_file(stem + ".bin", testing::random_input(graph, seed));
      const Target target = seed % 2 == 0 ? Target::kPortable : Target::kHost;
      write_file(stem + ".plan",
                 compile(graph, {.target = target, .stream_input = seed % 2 == 1}).plan);
      if (target == Target::kHost) {
        write_file(stem + "-avx2.plan", compile(graph, {.kernels = nn::KernelSetId::kAvx2}).plan);
      }
    };
    for (const OpTraits& op : all_operators())
      write(op_name(op.kind), testing::random_layer(op.kind, seed));
    for (uint32_t i = 0; i < 4; ++i)
      write(fmt::format("network-{}", i), testing::random_network(4 * seed + i));
  }
}
