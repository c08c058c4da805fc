// Whole files in and out, with errors that name the path.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ocelli {

// Refuses a file of more than `max_bytes` without reading it all.
std::vector<uint8_t> read_file(const std::filesystem::path& path, size_t max_bytes = 1U << 30);

// The first `count` bytes, or all if there are fewer. Nothing if the file cannot be read.
std::string read_start(const std::filesystem::path& path, size_t count);

// A device, a pipe or one of this process's own streams: written to, and never replaced.
bool is_stream(const std::filesystem::path& path);

// Makes the folder if it is missing. Throws Error with the cause if `file` cannot be written there.
void make_folder_of(const std::filesystem::path& file);

// A file that is being written. Readers see the old file or the whole new one, also after a crash.
// Makes missing folders, and leaves a link pointing at its file. Every call throws Error with the
// cause if it fails.
class DraftFile {
 public:
  explicit DraftFile(std::filesystem::path path);
  ~DraftFile();  // drops the draft, if it was not committed
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;

  // For a library that writes by name. What is appended afterwards follows what it wrote.
  const std::filesystem::path& draft_path() const { return draft_.empty() ? path_ : draft_; }

  void append(std::string_view bytes);
  void commit();

 private:
  void check(bool succeeded) const;

  std::filesystem::path path_, target_, draft_;  // the last two are empty for a stream
  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, std::fclose};
};

inline std::string_view as_text(std::span<const uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// A whole DraftFile at once. It replaces whatever is there, so it is for Ocelli's own state and
// scratch files. Where a user names the place, use an Output.
void write_file(const std::filesystem::path& path, std::span<const uint8_t> bytes);
void write_file(const std::filesystem::path& path, std::string_view text);

// A fresh folder that is removed with all it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace ocelli
