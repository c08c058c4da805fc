#include "host/train/launch.h"

#include <fmt/format.h>

#include "host/base/error.h"

namespace ocelli::train {

std::vector<std::string> worker_command(std::vector<std::string> arguments) {
  const std::filesystem::path worker =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("ocelli-train");
  if (!std::filesystem::exists(worker)) {
    throw Error(
        "{} is missing, so this build cannot train; install it, or run `ocelli-train {}` on a "
        "machine with Torch, then this command again",
        worker.string(), fmt::join(arguments, " "));
  }
  arguments.insert(arguments.begin(), worker);
  return arguments;
}

}  // namespace ocelli::train
