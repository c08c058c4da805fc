// The occlusion study of Cheng, Aslanov and Kanjo (2026): hide part of each object in each view,
// and measure how much each way of fusing the views wins back.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/studies/occlusion/methods.h"

namespace ocelli::occlusion {

// One method in one view, as the mean over the castings. APs are all-point, at IoU 0.5.
struct Cell {
  std::string key, name;  // the method's
  double map = 0, bytes = 0;
  std::vector<double> aps;        // for each class
  std::vector<CurvePoint> curve;  // of the commonest class, with the castings pooled
};

struct Row {
  std::vector<int> rates;  // of each view, in per cent
  size_t view = 0;
  std::vector<Cell> cells;

  const Cell& operator[](const std::string& key) const;
};

struct Study {
  RigKind kind = RigKind::kCameras;
  std::vector<std::string> labels;
  size_t cameras = 0, moments = 0;  // the moments that are scored
  size_t plotted_label = 0;
  std::vector<Row> two_views, three_views;  // the paper's Tables 5 and 6
  // With all the cameras: none occluded; then one at the highest rate and the rest at the lowest.
  Row clear, occluded;
  std::vector<Cell> wbf_by_bytes;  // for lopsided(), with ever more boxes sent

  // The row in which one view is hidden most and its peer least.
  const Row& lopsided() const;

  // The share of what occlusion cost one view that Ocelli's fusion wins back, if it cost anything.
  std::optional<double> won_back(size_t label) const;
};

// `rates` rise, and the survey has them and 0. `pair_methods` join the table for two views.
Study compare(const Rig& rig, const Survey& survey, std::span<const int> rates,
              std::span<const StudiedMethod> pair_methods = {});

// All the ways to give `views` views rates that do not fall, as in the paper's tables.
std::vector<std::vector<int>> rate_settings(std::span<const int> rates, size_t views);

}  // namespace ocelli::occlusion
