#include "host/testing/testing.h"

#include <fmt/core.h>

#include <cstdlib>

#include "host/base/file.h"

namespace ocelli::testing {

namespace fs = std::filesystem;

fs::path source_path(const fs::path& relative) { return OCELLI_SOURCE_DIR / relative; }

fs::path shared_path(const fs::path& relative) { return source_path("../shared") / relative; }

fs::path program_path() { return OCELLI_PROGRAM; }

ShellResult run_shell(const fs::path& folder, const std::string& script) {
  const TemporaryFolder scratch;
  write_file(scratch / "script",
             fmt::format("PATH='{}':$PATH\ncd '{}' || exit\n{}\n",
                         program_path().parent_path().string(), folder.string(), script));
  const int status = std::system(
      fmt::format("cd '{}' && bash script >out 2>errors </dev/null", scratch.path().string())
          .c_str());
  const auto text = [&](const char* name) {
    const std::vector<uint8_t> bytes = read_file(scratch / name);
    return std::string(bytes.begin(), bytes.end());
  };
  return {status == 0, text("out"), text("errors")};
}

}  // namespace ocelli::testing
