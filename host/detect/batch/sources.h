// What the SOURCE arguments of `detect` stand for.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "host/base/log.h"

namespace ocelli {

struct Source {
  enum class Kind { kImage, kVideo, kLive };

  Kind kind = Kind::kImage;
  std::string location;  // for opening it
  std::string name;      // for showing it: without any password
  // Names the files made from it, relative to their folder and without an extension. It keeps the
  // source's place below its argument, and no two sources share one.
  std::string stem;
};

// A folder gives the images and videos in and below it, with frame2 before frame10, but for hidden
// ones and those in `outputs`. An argument that gives nothing is reported through `complain`, and
// each file that is skipped, other than labels and notes, through `note`.
std::vector<Source> find_sources(std::span<const std::string> arguments,
                                 std::span<const std::filesystem::path> outputs,
                                 const Log& complain, const Log& note);

}  // namespace ocelli
