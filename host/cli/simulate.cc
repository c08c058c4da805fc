#include <fmt/format.h>

#include "host/base/progress.h"
#include "host/cli/command.h"
#include "host/fleet/simulator/outcome.h"

namespace ocelli::cli {
namespace {

struct Options {
  std::string scene;
  std::optional<uint32_t> seed;
  bool json = false, log = false;
};

int execute(const Options& options) {
  simulator::Scenario scenario = simulator::read_scenario(options.scene, options.seed);
  Progress progress("simulating", std::ceil(scenario.seconds));
  const simulator::Outcome outcome = simulate(std::move(scenario), [&] { progress.advance(); });
  progress.clear();
  fmt::print("{}", options.json ? to_json(outcome) : to_text(outcome, options.log));
  return 0;
}

Command::Action define(CLI::App& app) {
  auto options = std::make_shared<Options>();
  app.add_option("SCENE", options->scene, "A TOML file: cameras, network and faults")->required();
  app.add_option("--seed", options->seed, "Instead of the file's");
  app.add_flag("--log", options->log, "Also list who came, went and was calibrated, and when");
  app.add_flag("--json", options->json, "Report as JSON");
  return [options] { return execute(*options); };
}

const Command command("simulate", "Run many real nodes on a virtual clock and a faulty network",
                      "ocelli simulate docs/examples/yard.toml --log", define);

}  // namespace
}  // namespace ocelli::cli
