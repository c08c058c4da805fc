#include "host/report/plot.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "host/report/html.h"

namespace ocelli {
namespace {

// In the units of a 340 by 230 view box.
constexpr double kLeft = 50, kRight = 328, kTop = 8, kBottom = 194;
constexpr std::array kColours{"#3b7ddd", "#e8792b", "#2ca66b", "#d6455d", "#8d62d1",
                              "#1fa9b8", "#b8961c", "#8a94a3", "#d65db1", "#7a5230"};

class Axis {
 public:
  Axis(double from, double to, bool unit, bool logarithmic)
      : from_(from), to_(to), logarithmic_(logarithmic) {
    if (unit) low_ = 0, high_ = 1;
  }

  bool shows(double value) const { return std::isfinite(warped(value)); }

  void include(double value) {
    low_ = std::min(low_, warped(value));
    high_ = std::max(high_, warped(value));
  }

  // Widens the range to round numbers, and returns those within it.
  std::vector<double> round_to_ticks() {
    if (low_ > high_) low_ = high_ = 0;
    if (high_ - low_ <= 1e-9 * std::abs(high_)) high_ += std::max(1.0, std::abs(high_));
    const double rough = (high_ - low_) / 5, decade = std::pow(10, std::floor(std::log10(rough)));
    const double ratio = rough / decade - 1e-9;
    double step = decade * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
    if (logarithmic_) step = std::ceil(step);
    const double first = std::floor(low_ / step + 1e-9), last = std::ceil(high_ / step - 1e-9);
    low_ = first * step;
    high_ = last * step;
    std::vector<double> ticks;
    for (int i = 0; i <= last - first; ++i) {
      ticks.push_back(logarithmic_ ? std::pow(10, (first + i) * step) : (first + i) * step);
    }
    return ticks;
  }

  double position(double value) const {
    return from_ + (warped(value) - low_) / (high_ - low_) * (to_ - from_);
  }

 private:
  double warped(double value) const { return logarithmic_ ? std::log10(value) : value; }

  double from_, to_, low_ = INFINITY, high_ = -INFINITY;
  bool logarithmic_;
};

std::string x_grid(Axis& x) {
  std::string svg;
  for (const double tick : x.round_to_ticks()) {
    svg += fmt::format(
        "<line x1='{0:.1f}' x2='{0:.1f}' y1='{1}' y2='{2}'/>"
        "<text x='{0:.1f}' y='{2}' dy='15' text-anchor='middle'>{3:g}</text>",
        x.position(tick), kTop, kBottom, tick);
  }
  return svg;
}

std::string y_grid(Axis& y) {
  std::string svg;
  for (const double tick : y.round_to_ticks()) {
    svg += fmt::format(
        "<line y1='{0:.1f}' y2='{0:.1f}' x1='{1}' x2='{2}'/>"
        "<text y='{0:.1f}' x='{1}' dx='-6' dy='4' text-anchor='end'>{3:g}</text>",
        y.position(tick), kLeft, kRight, tick);
  }
  return svg;
}

std::string line_of(const Series& series, const char* colour, const Axis& x, const Axis& y) {
  constexpr size_t kMostDots = 12;
  std::string points, dots;
  double last_x = -1, last_y = -1;
  for (const auto& point : series.points) {
    if (!x.shows(point.first) || !y.shows(point.second)) continue;
    const double px = x.position(point.first), py = y.position(point.second);
    // A curve can have far more points than the plot has pixels.
    if (std::hypot(px - last_x, py - last_y) < 1 && &point != &series.points.back()) continue;
    points += fmt::format("{:.1f},{:.1f} ", last_x = px, last_y = py);
    if (series.points.size() <= kMostDots) {
      dots += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3' fill='{}'/>", px, py, colour);
    }
  }
  return fmt::format("<polyline stroke='{}' points='{}'/>{}", colour, points, dots);
}

double group_width(const Plot& plot) {
  return (kRight - kLeft) / static_cast<double>(plot.bars.size());
}

std::string bar_labels(const Plot& plot) {
  constexpr size_t kMostLabels = 7;
  std::string svg;
  for (size_t i = 0; i < plot.bars.size(); i += (plot.bars.size() - 1) / kMostLabels + 1) {
    svg += fmt::format("<text x='{:.1f}' y='{}' dy='15' text-anchor='middle'>{}</text>",
                       kLeft + (static_cast<double>(i) + 0.5) * group_width(plot), kBottom,
                       escaped(plot.bars[i]));
  }
  return svg;
}

std::string bars_of(const Plot& plot, size_t series, const char* colour, const Axis& y) {
  constexpr double kGap = 0.1;  // on each side of a group, as a share of its width
  const double width = (1 - 2 * kGap) * group_width(plot) / static_cast<double>(plot.series.size());
  std::string svg;
  for (const auto& [group, value] : plot.series[series].points) {
    svg += fmt::format(
        "<rect x='{:.2f}' y='{:.1f}' width='{:.2f}' height='{:.1f}' fill='{}'><title>{}: "
        "{:g}</title></rect>",
        kLeft + (group + kGap) * group_width(plot) + static_cast<double>(series) * width,
        y.position(value), width, kBottom - y.position(value), colour,
        escaped(plot.bars.at(static_cast<size_t>(group))), value);
  }
  return svg;
}

std::string figure_of(const Plot& plot) {
  Axis x(kLeft, kRight, plot.unit_x, plot.log_x), y(kBottom, kTop, plot.unit_y, false);
  for (const Series& series : plot.series) {
    for (const auto& [px, py] : series.points) {
      if (!x.shows(px) || !y.shows(py)) continue;
      x.include(px);
      y.include(py);
    }
  }
  const bool has_bars = !plot.bars.empty();
  if (has_bars) y.include(0), y.include(3);  // so that the ticks are whole numbers
  std::string svg = (has_bars ? bar_labels(plot) : x_grid(x)) + y_grid(y), legend;
  for (size_t i = 0; i < plot.series.size(); ++i) {
    const char* colour = kColours[i % kColours.size()];
    svg += has_bars ? bars_of(plot, i, colour, y) : line_of(plot.series[i], colour, x, y);
    legend += fmt::format("<span><i style='background:{}'></i>{}</span>", colour,
                          escaped(plot.series[i].name));
  }
  return fmt::format(
      "<figure><figcaption>{}</figcaption><svg class='plot' viewBox='0 0 340 230'>{}"
      "<text x='{}' y='226' text-anchor='middle'>{}</text>"
      "<text transform='translate(10 {}) rotate(-90)' text-anchor='middle'>{}</text>"
      "</svg><small>{}</small></figure>\n",
      escaped(plot.title), svg, (kLeft + kRight) / 2, escaped(plot.x_label), (kTop + kBottom) / 2,
      escaped(plot.y_label), legend);
}

}  // namespace

std::string html_plots(std::span<const Plot> plots) {
  std::string html = "<div class='grid'>";
  for (const Plot& plot : plots) html += figure_of(plot);
  return html + "</div>";
}

}  // namespace ocelli
