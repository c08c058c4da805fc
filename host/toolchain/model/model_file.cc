// The part of tflite.h that finds and opens files.
#include <fmt/format.h>

#include <algorithm>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/base/resources.h"
#include "host/toolchain/model/tflite.h"

namespace ocelli {

namespace fs = std::filesystem;

fs::path find_model(const fs::path& name_or_path) {
  std::error_code ignored;
  const bool is_file =
      fs::exists(name_or_path, ignored) && !fs::is_directory(name_or_path, ignored);
  if (is_file || name_or_path.has_parent_path()) return name_or_path;
  const std::vector<std::string> names = built_in_models();
  if (std::ranges::count(names, name_or_path.string()) > 0) {
    return resource_path("models") / name_or_path += ".tflite";
  }
  throw Error("{}: no such file or built-in model{}{}", name_or_path.string(),
              names.empty() ? "" : "; the built-in models are ", fmt::join(names, ", "));
}

Graph load_model(const fs::path& name_or_path) {
  const fs::path path = find_model(name_or_path);
  const std::vector<uint8_t> bytes = read_file(path, kMaxModelBytes);
  try {
    return read_tflite(bytes);
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

}  // namespace ocelli
