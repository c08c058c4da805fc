#include <fmt/core.h>

#include "host/base/json.h"
#include "host/base/output.h"
#include "host/cli/command.h"
#include "host/cli/engine_options.h"
#include "host/detect/detector.h"
#include "host/toolchain/model/tflite.h"

namespace ocelli::cli {
namespace {

struct Options {
  EngineOptions engine;
  std::string output;
  bool json = false;
};

int compile_model(const Options& options) {
  Output output(options.output, kPlanOutput, {find_model(options.engine.model)});
  const Graph model = load_model(options.engine.model);
  const CompiledModel compiled = compile_described(model, options.engine.compile_options());
  output.write(compiled.plan);
  if (options.json) {
    fmt::print("{}\n", json_text({{"plan_bytes", compiled.plan.size()},
                                  {"arena_bytes", compiled.arena_bytes},
                                  {"fast_bytes", compiled.fast_bytes},
                                  {"ram_bytes", compiled.ram_bytes},
                                  {"detector", has_description(model)}}));
    return 0;
  }
  fmt::print(
      "{}: {} bytes. It needs an arena of {} bytes{}.\n", options.output,
      with_commas(compiled.plan.size()), with_commas(compiled.arena_bytes),
      compiled.fast_bytes == 0 ? "" : " and a fast region of " + with_commas(compiled.fast_bytes));
  if (!has_description(model)) {
    fmt::print(
        "It runs on raw tensors only. To detect with it, `ocelli import` the model first.\n");
  }
  return 0;
}

Command::Action define(CLI::App& app) {
  auto options = std::make_shared<Options>();
  options->engine.declare(app);
  app.get_option("--on")->required()->default_str("")->description(
      "The processor that will run it");
  app.add_option("-o,--output", options->output, "The plan, for ocelli_plan_load()")
      ->required()
      ->type_name("PLAN");
  app.add_flag("--json", options->json, "Print the sizes as JSON");
  return [options] { return compile_model(*options); };
}

const Command kCommand("compile", "Turn a model into a plan for your own firmware",
                       "ocelli compile person --on cortex-m4 --stream-input -o person.plan",
                       define);

}  // namespace
}  // namespace ocelli::cli
