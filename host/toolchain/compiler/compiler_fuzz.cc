// Any file is either refused by the reader, or compiles for every target and runs as the reference
// does.
#include <cstdlib>

#include "host/base/error.h"
#include "host/testing/word_mutator.h"
#include "host/toolchain/compiler/compiler.h"
#include "host/toolchain/compiler/session.h"
#include "host/toolchain/model/reference_interpreter.h"
#include "host/toolchain/model/tflite.h"

namespace ocelli {
namespace {

bool is_quick(const Graph& graph) {
  int64_t work = macs(graph);
  for (const Op& op : graph.ops) {
    if (op.kind != OpKind::kMaxPool && op.kind != OpKind::kAveragePool) continue;
    const auto window = op.get<WindowOptions>();
    work += graph.output(op).elements() * window.filter_height * window.filter_width;
  }
  for (const Tensor& tensor : graph.tensors) work += 10 * tensor.elements();
  return work < 1'000'000;
}

void check(std::span<const uint8_t> file) {
  const Graph graph = read_tflite(file);
  if (!is_quick(graph)) return;
  std::vector<uint8_t> input(joined_bytes(graph, graph.inputs));
  for (size_t i = 0; i < input.size(); ++i) input[i] = file[i % file.size()] + 37 * i;

  // The file's size chooses the options, so that the file itself stays a plain model.
  const size_t choice = file.size() / 4;
  CompileOptions options{.target = choice % 2 ? Target::kHost : Target::kPortable,
                         .fast_bytes = choice / 2 % 2 * 1000,
                         .stream_input = choice / 4 % 2 == 0};
  const CompiledModel model = compile(graph, options);
  try {
    if (Session(model).infer(input) != run_reference(graph, input)) std::abort();
  } catch (const Error&) {
    std::terminate();  // a plan that was made must load
  }
  options.target = choice % 3 ? Target::kCortexM4 : Target::kCortexM55;
  compile(graph, options);
}

}  // namespace
}  // namespace ocelli

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    ocelli::check({data, size});
  } catch (const ocelli::Error&) {
    return 0;
  }
  return 0;
}
