// What a run of `count` or `fuse` is of: the cameras, the classes, and the lines and zones.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "host/base/output.h"
#include "host/fleet/replay/site.h"
#include "host/media/image.h"

namespace ocelli::counting {

// As the user gives them.
struct RunOptions {
  std::filesystem::path output, state;
  std::string method = "auto";
  fusion::WbfOptions wbf;
  std::vector<std::string> lines, zones, place_files, points, starts;
  double interval = 60;  // seconds, of a row of counts.csv
  std::string clock;     // the date and time of second 0, if known
  bool objects = false, draw = false, plot = false;
};

struct Camera : fusion::CameraInfo {
  double fps = 1;    // the mean, of the frames that are taken
  double start = 0;  // the seconds of its first frame
  Image still{};     // one of its pictures
  // For drawing: the picture of a frame, by its number from 0. The numbers asked for only rise.
  std::function<Image(int64_t)> picture{};
};

struct Setup {
  std::vector<Camera> cameras;
  std::vector<std::string> labels;  // if empty, classes go by their numbers
  bool has_classes = false;         // whether objects can differ in class
  int every = 1;                    // one frame in this many is taken
  Inputs inputs;
  std::vector<std::string> notes;  // what had to be assumed

  // configure() fills these in.
  std::vector<fusion::Place> places;
  fusion::SiteOptions site;
  std::optional<int64_t> clock;  // second 0, in seconds since 1970 on the site's own clock

  std::vector<fusion::CameraInfo> infos() const { return {cameras.begin(), cameras.end()}; }
  std::string label(int32_t index) const;
  // As 2027-01-04T08:00:05. Empty without a clock.
  std::string time_at(double seconds) const;
};

// Applies the options to the cameras. Throws Error if they make no sense.
void configure(Setup& setup, const RunOptions& options);

}  // namespace ocelli::counting
