#include <fmt/format.h>

#include "host/base/key_file.h"
#include "host/cli/command.h"

namespace ocelli::cli {
namespace {

Command::Action define(CLI::App& app) {
  auto path = std::make_shared<std::string>("fleet.key");
  app.add_option("FILE", *path, "Where the key goes; never replaced")->capture_default_str();
  return [path] {
    make_key_file(*path);
    fmt::print("Wrote {}. Copy it to every node and hub of the fleet, and keep it secret.\n",
               *path);
    return 0;
  };
}

const Command command("key", "Make a fleet key", "ocelli key fleet.key", define);

}  // namespace
}  // namespace ocelli::cli
