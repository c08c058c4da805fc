#include "host/cli/command.h"

#include <fmt/core.h>

#include <map>

#include "host/base/url.h"

#include "host/base/output.h"

namespace ocelli::cli {

int run(int argc, char** argv) {
  CLI::App app("Tiny int8 detectors for cheap cameras that see together.", "ocelli");
  app.set_version_flag("--version", "ocelli " OCELLI_VERSION);
  app.require_subcommand(0, 1);
  const std::span<char*> arguments(argv, argc);
  app.failure_message([&](const CLI::App* command, const CLI::Error& error) {
    return without_urls(CLI::FailureMessage::simple(command, error), arguments);
  });

  std::map<const CLI::App*, Command::Action> actions;
  for (const Command* command : Command::all()) {
    CLI::App* options = app.add_subcommand(command->name, command->summary);
    options->footer(fmt::format("Example:\n  {}", command->example));
    actions[options] = command->define(*options);
  }

  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) {
      fmt::print(stderr, "{}", app.help());
      return 2;
    }
    const int status = actions.at(app.get_subcommands().front())();
    flush_standard_output();
    return status;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "ocelli: {}\n", without_urls(error.what(), arguments));
    return 1;
  }
}

}  // namespace ocelli::cli
