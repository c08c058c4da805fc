// Line plots and bar charts as inline SVG.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

namespace ocelli {

struct Series {
  std::string name;
  std::vector<std::pair<double, double>> points;  // x, y
};

struct Plot {
  std::string title, x_label, y_label;
  std::vector<Series> series;
  bool unit_x = false, unit_y = false;  // the axis spans [0, 1], whatever the data
  bool log_x = false;
  // If there are any, it is a bar chart with a group for each, and x is an index into these.
  std::vector<std::string> bars{};
};

// A grid of figures for a page made by html_page(). Points that are not finite are left out.
std::string html_plots(std::span<const Plot> plots);

}  // namespace ocelli
