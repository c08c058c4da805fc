#include "host/data/video_frames.h"

#include <fmt/core.h>

#include <cstdlib>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/base/progress.h"
#include "host/base/text.h"
#include "host/media/video.h"

namespace ocelli::data {
namespace {

namespace fs = std::filesystem;

constexpr int kJpegQuality = 95;  // as for `detect --save-labels`

// Named by the video's path, size and time, so that a changed video never gets the old frames.
Path cache_folder(const Path& video) {
  const char *cache = std::getenv("XDG_CACHE_HOME"), *home = std::getenv("HOME");
  if (!(cache && *cache) && !home) throw Error("set XDG_CACHE_HOME to a folder for the frames");
  const std::string identity =
      fmt::format("{} {} {}", fs::canonical(video).string(), fs::file_size(video),
                  fs::last_write_time(video).time_since_epoch().count());
  return (cache && *cache ? Path(cache) : Path(home) / ".cache") / "ocelli/frames" /
         fmt::format("{:016x}", stable_hash(identity));
}

}  // namespace

Path find_video(const std::string& name, const Path& label_file, Draft& draft) {
  const std::string folder = label_file.parent_path() / "";
  const std::string stem = lower_case(path_from(name).stem().native());
  std::vector<std::string> below, named, both;
  for (const Path& video : draft.tree.videos()) {
    const bool is_below = video.native().starts_with(folder);
    const bool is_named = lower_case(video.stem().native()) == stem;
    if (is_below) below.push_back(video);
    if (is_named) named.push_back(video);
    if (is_below && file_name_of(video) == file_name_of(path_from(name))) both.push_back(video);
  }
  const std::vector<std::string>& best = !both.empty() ? both : !named.empty() ? named : below;
  if (best.size() > 1) {
    draft.report("ambiguous image",
                 "{}: its video could be {} or {}; keep only the right one beside it",
                 label_file.string(), best[0], best[1]);
  } else if (!best.empty() && named.empty() && !name.empty()) {
    draft.report("guess", "{}: found no '{}', so the frames are taken from {}", label_file.string(),
                 name, best[0]);
  }
  return best.size() == 1 ? best[0] : "";
}

std::map<int, Path> extract_frames(const Path& video, int last,
                                   const std::function<bool(int)>& is_wanted) {
  const Path folder = cache_folder(video);
  std::map<int, Path> files;
  std::optional<VideoReader> reader;
  Progress progress("Reading " + video.filename().string(), last + 1);
  for (int frame = 0, decoded = 0; frame <= last; ++frame, progress.advance()) {
    if (!is_wanted(frame)) continue;
    const Path file = folder / fmt::format("{}-{:06}.jpg", video.stem().string(), frame);
    if (!fs::exists(file)) {
      if (!reader) reader.emplace(video.string());
      while (decoded < frame && reader->skip()) ++decoded;
      const std::optional<Image> picture = decoded++ == frame ? reader->next() : std::nullopt;
      if (!picture) break;
      write_file(file, encode_image(*picture, ".jpg", kJpegQuality));
    }
    files.emplace(frame, file);
  }
  return files;
}

}  // namespace ocelli::data
