#include "host/base/error.h"
#include "host/base/file.h"
#include "host/base/output.h"
#include "host/cli/engine_options.h"
#include "host/toolchain/compiler/session.h"
#include "host/toolchain/emulator/inference.h"
#include "host/toolchain/model/reference_interpreter.h"
#include "host/toolchain/model/tflite.h"

namespace ocelli::cli {
namespace {

struct Options : EngineOptions {
  std::string input, output;
};

std::vector<uint8_t> infer(const Graph& graph, std::vector<uint8_t> input, const Options& options) {
  if (options.kernels == "reference") {
    if (!options.on_host())
      throw Error("the reference kernels run only on the host; leave out --on");
    return run_reference(graph, input);
  }
  CompiledModel model = compile(graph, options.compile_options());
  if (options.on_host()) return Session(model).infer(input);
  return emulate(options.firmware(), {std::move(model), std::move(input)}).output;
}

int execute(const Options& options) {
  Output output(options.output, kPlainOutput, {find_model(options.model), options.input});
  const Graph graph = load_model(options.model);
  std::vector<uint8_t> input = read_file(options.input);
  if (const size_t needed = joined_bytes(graph, graph.inputs); input.size() != needed) {
    throw Error("{}: has {} bytes, but the model takes {}: raw {}", options.input, input.size(),
                needed, tensors_text(graph, graph.inputs));
  }
  output.write(infer(graph, std::move(input), options));
  return 0;
}

Command::Action define(CLI::App& app) {
  auto options = std::make_shared<Options>();
  options->declare(app, true);
  app.add_option("INPUT", options->input, "The input tensors' bytes, joined in the model's order")
      ->required();
  app.add_option("-o,--output", options->output, "Where the output tensors go, joined likewise")
      ->type_name("FILE")
      ->required();
  return [options] { return execute(*options); };
}

const Command command("infer", "Run a model on raw tensors",
                      "ocelli infer model.tflite input.bin -o output.bin --on cortex-m4", define);

}  // namespace
}  // namespace ocelli::cli
