#include "host/fleet/count/report.h"

#include <fmt/core.h>

#include <cmath>

#include "host/fleet/count/editor.h"
#include "host/fleet/count/overlay.h"
#include "host/fleet/count/summary.h"
#include "host/report/plot.h"

namespace ocelli::counting {
namespace {

constexpr int kPictureSide = 800;

// "45 s", "2 min", "1.5 h"
std::string duration_text(double seconds) {
  if (seconds >= 2 * 86'400) return fmt::format("{:.3g} days", seconds / 86'400);
  if (seconds >= 3600) return fmt::format("{:.3g} h", seconds / 3600);
  return seconds >= 60 ? fmt::format("{:.3g} min", seconds / 60) : fmt::format("{:.3g} s", seconds);
}

std::string moment_text(const Setup& setup, double seconds, double width) {
  if (setup.clock) {
    const std::string time = setup.time_at(seconds);
    return width >= 6 * 3600 ? time.substr(5, 5) : time.substr(11, width >= 60 ? 5 : 8);
  }
  const auto whole = static_cast<int64_t>(seconds);
  return width >= 3600 ? fmt::format("{} h", whole / 3600)
                       : fmt::format("{}:{:02}", whole / 60, whole % 60);
}

// Bars over time, of what `values` makes of each span's activity. Unwatched spans have none.
template <typename Values>
Plot over_time(const Findings& findings, size_t place, Plot plot, const Values& values) {
  const auto& [width, bins] = findings.timeline.chart();
  plot.x_label = findings.setup.clock ? "time"
                 : width >= 3600      ? "from the start"
                                      : "minutes from the start";
  if (bins.empty()) return plot;
  for (int64_t number = bins.begin()->first; number <= bins.rbegin()->first; ++number) {
    plot.bars.push_back(moment_text(findings.setup, static_cast<double>(number) * width, width));
    if (!bins.contains(number)) continue;
    for (size_t i = 0; const double value : values(bins.at(number)[place]))
      plot.series[i++].points.emplace_back(plot.bars.size() - 1, value);
  }
  return plot;
}

Plot dwell_plot(const std::string& name, const Activity& total) {
  Plot plot = {name + ": dwell times", "less than", "visits", {{"visits that have ended", {}}}};
  for (size_t i = 0; i < total.dwells.size(); ++i) {
    plot.bars.push_back(i < kDwellLimits.size() ? duration_text(kDwellLimits[i]) : "longer");
    plot.series[0].points.emplace_back(i, total.dwells[i]);
    if (i >= 3 && i < kDwellLimits.size() && total.longest_dwell < kDwellLimits[i]) break;
  }
  return plot;
}

std::string charts(const Findings& findings) {
  const std::string per = "in each " + duration_text(findings.timeline.chart().width);
  std::vector<Plot> plots;
  for (size_t place = 0; place < findings.site.counts().size(); ++place) {
    const fusion::PlaceCount& count = findings.site.counts()[place];
    plots.push_back(over_time(findings, place,
                              {count.name, "", "passages " + per, {{"in", {}}, {"out", {}}}},
                              [](const Activity& a) {
                                return std::array{1.0 * a.passages().in, 1.0 * a.passages().out};
                              }));
    if (count.is_line) continue;
    plots.push_back(
        over_time(findings, place,
                  {count.name + ": occupancy", "", "inside, " + per, {{"mean", {}}, {"most", {}}}},
                  [](const Activity& a) {
                    return std::array{a.mean_inside(), 1.0 * a.most_inside};
                  }));
    plots.push_back(dwell_plot(count.name, findings.timeline.totals()[place]));
  }
  return html_plots(plots);
}

std::string pictures(const Findings& findings) {
  std::vector<fusion::Counts> counts;
  for (const fusion::PlaceCount& place : findings.site.counts()) counts.push_back(place.counts);
  std::string html = "<div class='grid wide'>";
  for (size_t i = 0; i < findings.logs.size(); ++i) {
    const Camera& camera = findings.setup.cameras[i];
    Image image = still_of(camera, kPictureSide, kPictureSide);
    const float scale = 1.0F * image.width / camera.frame.width;
    for (const Detection& seen : findings.logs[i].sample())
      draw_dot(image, scale * seen.box.centre_x(), scale * seen.box.y2, 1.5F, {255, 64, 129});
    draw_places(image, findings, i, counts);
    html += fmt::format("<figure><figcaption>{0}</figcaption><img alt='{0}' src='{1}'></figure>\n",
                        escaped(camera.name), jpeg_url(encode_image(image, ".jpg", 85)));
  }
  return html +
         fmt::format("</div><p><a href='{}'>Draw or move lines and zones</a></p>", kEditorFile);
}

}  // namespace

std::string report_html(const Findings& findings, const std::vector<std::string>& problems) {
  const Setup& setup = findings.setup;
  NamedValues facts = {{"Cameras", std::to_string(setup.cameras.size())},
                       {"Footage", duration_text(findings.timeline.seconds())}},
              headlines;
  if (setup.clock) facts.emplace_back("From", setup.time_at(0));
  for (size_t i = 0; const auto& [name, is_line, counts] : findings.site.counts()) {
    const double mean = findings.timeline.totals()[i++].mean_inside();
    headlines.emplace_back(
        name + (is_line ? ", in / out" : ", mean inside"),
        is_line ? fmt::format("{} / {}", counts.in, counts.out) : fmt::format("{:.1f}", mean));
  }
  std::string body;
  for (const std::string& problem : problems)
    body += "<p class='warning'>Incomplete. " + escaped(problem) + "</p>\n";
  for (const std::string& note : setup.notes)
    body += "<p class='warning'>" + escaped(note) + ".</p>\n";
  body += html_headlines(headlines);
  body += html_section("Views", "An arrow points \"in\". Dots show where feet were seen.",
                       pictures(findings));
  if (!headlines.empty()) {
    body += html_section(
        "Over time",
        "counts.csv and occupancy.csv have these by interval, and events.csv has each passage.",
        charts(findings));
    body += html_section("Totals", "Each passage counts once, however many cameras saw it.",
                         html_table(places_table(findings)));
  }
  body += html_section("Cameras", "", html_table(cameras_table(findings)));
  if (const Table peers = peers_table(findings); peers.size() > 1) {
    body += html_section("Geometry",
                         "A camera uses a peer's boxes once it has learned how their views fit.",
                         html_table(peers));
  }
  return html_page("Counts", facts, body);
}

}  // namespace ocelli::counting
