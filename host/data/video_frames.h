// Pictures for labels that come with a video. The frames are kept as files in the user's cache, so
// that everything after this reads them as it does any picture.
#pragma once

#include <functional>
#include <map>

#include "host/data/draft.h"

namespace ocelli::data {

// The video of that name, or else the only one in or below the label file's folder. Empty if there
// is none. A tie, and a video of another name, are reported.
Path find_video(const std::string& name, const Path& label_file, Draft& draft);

// The files of those frames from 0 to `last` that are wanted and that the video has. It is decoded
// only if one is not in the cache.
std::map<int, Path> extract_frames(const Path& video, int last,
                                   const std::function<bool(int)>& is_wanted);

}  // namespace ocelli::data
