#include "host/detect/batch/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "host/base/text.h"
#include "host/base/url.h"
#include "host/media/file_kind.h"
#include "host/media/video.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

// Labels, notes and what file browsers leave: nobody expects these to be taken for pictures.
bool accompanies_pictures(const fs::path& file) {
  static const std::set<std::string> kExtensions = {
      ".aae",    ".cache", ".csv",   ".data", ".db",  ".html", ".ini", ".json", ".jsonl",
      ".labels", ".md",    ".names", ".toml", ".txt", ".xml",  ".xmp", ".yaml", ".yml"};
  return kExtensions.contains(lower_case(file.extension().string()));
}

Source::Kind kind_of(const fs::path& file) {
  return file_kind(file) == FileKind::kVideo ? Source::Kind::kVideo : Source::Kind::kImage;
}

class Finder {
 public:
  Finder(std::span<const fs::path> outputs, const Log& complain, const Log& note)
      : outputs_(outputs), complain_(complain), note_(note) {}

  void add_argument(const std::string& argument) {
    std::error_code ignored;
    if (is_live(argument)) {
      // A recorder's channels differ only in the part of their URLs that is not shown.
      std::string name = shown_source(argument);
      if (const int uses = ++live_names_[name]; uses > 1) name += fmt::format(" ({})", uses);
      add({Source::Kind::kLive, argument, name, "camera"});
    } else if (fs::is_directory(argument, ignored)) {
      const size_t before = sources_.size();
      add_folder(argument, {});
      if (sources_.size() == before) complain_(argument + ": the folder has no images or videos");
    } else {
      add({kind_of(argument), argument, argument, fs::path(argument).stem()});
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
      } else {
        add_file(path, below);
      }
    }
    open_folders_.erase(real);
  }

  void add_file(const fs::path& file, const fs::path& below) {
    const FileKind kind = file_kind(file);
    if (kind == FileKind::kPicture || kind == FileKind::kVideo) {
      add({kind_of(file), file, file, below / file.stem()});
    } else if (kind == FileKind::kUnsupportedMedia) {
      note_(printable(file.string()) +
            ": skipped: its format is unsupported; save it as JPEG, PNG or MP4");
    } else if (!accompanies_pictures(file)) {
      note_(printable(file.string()) + ": skipped: its extension is not a picture's or a video's");
    }
  }

  std::span<const fs::path> outputs_;
  const Log &complain_, &note_;
  std::vector<Source> sources_;
  std::map<std::string, int> stems_, live_names_;  // how often each has been asked for
  std::set<fs::path> open_folders_;
};

}  // namespace

std::vector<Source> find_sources(std::span<const std::string> arguments,
                                 std::span<const fs::path> outputs, const Log& complain,
                                 const Log& note) {
  Finder finder(outputs, complain, note);
  for (const std::string& argument : arguments) finder.add_argument(argument);
  return finder.take();
}

}  // namespace ocelli
