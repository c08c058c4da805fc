#include "host/detect/batch/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <set>

#include "host/base/text.h"
#include "host/media/video.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

std::optional<Source::Kind> kind_of(const fs::path& file) {
  static const std::set<std::string> kImages = {".bmp", ".jfif", ".jpeg", ".jpg",  ".pgm", ".png",
                                                ".pnm", ".ppm",  ".tif",  ".tiff", ".webp"};
  static const std::set<std::string> kVideos = {
      ".3gp", ".avi", ".flv",  ".gif", ".h264", ".m4v", ".mkv",  ".mjpg", ".mjpeg",
      ".mov", ".mp4", ".mpeg", ".mpg", ".mts",  ".ts",  ".webm", ".wmv"};
  const std::string extension = lower_case(file.extension().string());
  if (kImages.contains(extension)) return Source::Kind::kImage;
  if (kVideos.contains(extension)) return Source::Kind::kVideo;
  return std::nullopt;
}

class Finder {
 public:
  Finder(std::span<const fs::path> outputs, std::function<void(const std::string&)> complain)
      : outputs_(outputs), complain_(std::move(complain)) {}

  void add_argument(const std::string& argument) {
    std::error_code ignored;
    if (is_live(argument)) {
      add({Source::Kind::kLive, argument, without_secrets(argument), "camera"});
    } else if (fs::is_directory(argument, ignored)) {
      const size_t before = sources_.size();
      add_folder(argument, {});
      if (sources_.size() == before) complain_(argument + ": the folder has no images or videos");
    } else {
      add({kind_of(argument).value_or(Source::Kind::kImage), argument, argument,
           fs::path(argument).stem()});
    }
  }

  std::vector<Source> take() { return std::move(sources_); }

 private:
  void add(Source source) {
    const std::string wanted = source.stem;
    // In lower case, since the outputs may go to a memory card.
    int& uses = stems_[lower_case(wanted)];
    for (++uses; uses > 1; ++uses) {
      source.stem = fmt::format("{}-{}", wanted, uses);
      if (stems_.emplace(lower_case(source.stem), 1).second) break;
    }
    sources_.push_back(std::move(source));
  }

  void add_folder(const fs::path& folder, const fs::path& below) {
    std::error_code error;
    // Links are followed, but not round in circles.
    const fs::path real = fs::canonical(folder, error);
    if (!open_folders_.insert(real).second) return;
    std::vector<fs::directory_entry> entries(fs::directory_iterator(folder, error), {});
    if (error) complain_(fmt::format("{}: {}", folder.string(), error.message()));
    std::ranges::sort(entries, [](const fs::path& a, const fs::path& b) {
      return strverscmp(a.c_str(), b.c_str()) < 0;
    });
    for (const fs::directory_entry& entry : entries) {
      const fs::path& path = entry.path();
      if (path.filename().string().starts_with('.')) continue;
      if (entry.is_directory(error)) {
        const auto is_here = [&](const fs::path& output) {
          return fs::equivalent(output, path, error);
        };
        if (std::ranges::none_of(outputs_, is_here)) add_folder(path, below / path.filename());
      } else if (const auto kind = kind_of(path)) {
        add({*kind, path, path, below / path.stem()});
      }
    }
    open_folders_.erase(real);
  }

  std::span<const fs::path> outputs_;
  std::function<void(const std::string&)> complain_;
  std::vector<Source> sources_;
  std::map<std::string, int> stems_;  // how often each has been asked for
  std::set<fs::path> open_folders_;
};

}  // namespace

std::vector<Source> find_sources(std::span<const std::string> arguments,
                                 std::span<const fs::path> outputs,
                                 const std::function<void(const std::string&)>& complain) {
  Finder finder(outputs, complain);
  for (const std::string& argument : arguments) finder.add_argument(argument);
  return finder.take();
}

}  // namespace ocelli
