#include "host/base/file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "host/base/error.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<FILE, int (*)(FILE*)>;

// False leaves the cause in errno.
bool store(const fs::path& path, std::span<const uint8_t> bytes) {
  const File file(std::fopen(path.c_str(), "wb"), std::fclose);
  return file && (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file.get()) == 1) &&
         std::fflush(file.get()) == 0 && (fsync(fileno(file.get())) == 0 || errno == EINVAL);
}

}  // namespace

std::vector<uint8_t> read_file(const fs::path& path, size_t max_bytes) {
  const File file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::vector<uint8_t> bytes;
  std::error_code not_regular;
  const size_t size = fs::file_size(path, not_regular);
  const size_t chunk = not_regular ? 1U << 16 : size + 1;
  bool too_large = !not_regular && size > max_bytes;
  while (file && !too_large && !std::feof(file.get()) && !std::ferror(file.get())) {
    const size_t used = bytes.size();
    bytes.resize(used + chunk);
    bytes.resize(used + std::fread(bytes.data() + used, 1, chunk, file.get()));
    too_large = bytes.size() > max_bytes;
  }
  if (!file || std::ferror(file.get())) {
    throw Error("{}: cannot read it: {}", path.string(), std::strerror(errno));
  }
  if (too_large) throw Error("{}: larger than the limit of {} bytes", path.string(), max_bytes);
  return bytes;
}

void write_file(const fs::path& path, std::span<const uint8_t> bytes) {
  std::error_code ignored;  // whatever goes wrong here shows up, with its cause, in store()
  // A device or a pipe is written to, never replaced, and a link keeps pointing at its file.
  const bool special = fs::is_other(path, ignored);
  const fs::path target = !special && fs::exists(path, ignored) ? fs::canonical(path) : path;
  fs::create_directories(target.parent_path(), ignored);
  const fs::path draft = target.parent_path() / fmt::format(".ocelli-{}.part", gettid());
  if (special ? store(target, bytes)
              : store(draft, bytes) && std::rename(draft.c_str(), target.c_str()) == 0) {
    return;
  }
  const int cause = errno;
  fs::remove(draft, ignored);
  throw Error("{}: cannot write it: {}", path.string(), std::strerror(cause));
}

void write_file(const fs::path& path, std::string_view text) {
  write_file(path, {reinterpret_cast<const uint8_t*>(text.data()), text.size()});
}

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "ocelli-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw Error("{}: cannot make the folder: {}", name, std::strerror(errno));
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace ocelli
