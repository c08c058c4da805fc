#include "host/studies/occlusion/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "host/eval/picture.h"
#include "host/eval/report.h"

namespace ocelli::occlusion {
namespace {

struct Titled {
  std::string title;
  Table table;
};

const char* views_of(RigKind kind) {
  if (kind == RigKind::kCameras)
    return "synchronised cameras, scored on the second half; Ocelli calibrates itself";
  return kind == RigKind::kAround
             ? "neighbouring views of one object; Ocelli is told that the frames coincide"
             : "synthetic warps of single pictures; Ocelli is given four point pairs";
}

std::string rates_of(const Row& row) { return fmt::format("{}%", fmt::join(row.rates, "/")); }

Table table_with(std::vector<std::string> heading, const Row& row) {
  for (const Cell& cell : row.cells) heading.push_back(cell.name);
  return {heading};
}

Table view_table(const std::vector<Row>& rows) {
  Table table = table_with({"occlusion", "view"}, rows[0]);
  std::vector<double> gains(rows[0].cells.size()), bytes = gains;
  for (const Row& row : rows) {
    table.push_back({rates_of(row), std::to_string(row.view + 1)});
    for (size_t i = 0; i < row.cells.size(); ++i) {
      table.back().push_back(fmt::format("{:.3f}", row.cells[i].map));
      gains[i] += (row.cells[i].map - row.cells[0].map) / rows.size();
      bytes[i] += row.cells[i].bytes / rows.size();
    }
  }
  table.push_back({"mean gain", ""});
  for (const double gain : gains) table.back().push_back(fmt::format("{:+.3f}", gain));
  table.push_back({"bytes a frame", ""});
  for (const double count : bytes) table.back().push_back(fmt::format("{:.0f}", count));
  return table;
}

Table fleet_table(const Study& study) {
  Table table = table_with({"class", "occlusion"}, study.clear);
  table[0].emplace_back("won back");
  for (size_t label = 0; label < study.labels.size(); ++label) {
    for (const Row* row : {&study.clear, &study.occluded}) {
      const std::string occlusion = fmt::format("{}%, others {}%", row->rates[0], row->rates[1]);
      table.push_back({study.labels[label], row == &study.clear ? "none" : occlusion});
      for (const Cell& cell : row->cells)
        table.back().push_back(fmt::format("{:.3f}", cell.aps[label]));
    }
    if (const auto share = study.won_back(label))
      table.back().push_back(fmt::format("{:.0f}%", 100 * *share));
  }
  return table;
}

std::vector<Titled> tables_of(const Study& study) {
  std::vector<Titled> tables{
      {"Two views, mAP@0.5 (the paper's Table 5)", view_table(study.two_views)}};
  if (!study.three_views.empty()) {
    tables.push_back({"Three views, mAP@0.5 (the paper's Table 6)", view_table(study.three_views)});
  }
  tables.push_back({fmt::format("All {} cameras, AP@0.5", study.cameras), fleet_table(study)});
  return tables;
}

std::vector<Plot> curves_of(const std::vector<Row>& rows) {
  std::vector<Plot> plots;
  for (const Row& row : rows) {
    plots.push_back({fmt::format("View {} at {}", row.view + 1, rates_of(row)),
                     "recall",
                     "precision",
                     {},
                     true,
                     true});
    for (const Cell& cell : row.cells)
      plots.back().series.push_back(precision_recall(cell.name, cell.curve));
  }
  return plots;
}

Plot bytes_plot(const Study& study) {
  const Row& row = study.lopsided();
  Plot plot{
      fmt::format("View {} at {}", row.view + 1, rates_of(row)), "bytes a frame", "mAP@0.5", {}};
  plot.log_x = true;
  plot.series = {{"NMS+WBF of the best 1 to 60 boxes", {}}};
  for (const Cell& cell : study.wbf_by_bytes)
    plot.series[0].points.emplace_back(cell.bytes, cell.map);
  double most = 10;
  for (const Cell& cell : row.cells) {
    if (cell.bytes > 0) plot.series.push_back({cell.name, {{cell.bytes, cell.map}}});
    most = std::max(most, cell.bytes);
  }
  for (const Cell& cell : row.cells) {
    if (cell.key != "one_view" && cell.key != "features_alone") continue;
    plot.series.push_back({cell.name + ", sending nothing", {{10, cell.map}, {most, cell.map}}});
  }
  return plot;
}

// The moment at which this is largest makes the clearest picture.
float smallest_object(const Sample& sample) {
  const auto area = [](const Object& object) { return object.box.area(); };
  return sample.objects.empty() ? 0 : area(std::ranges::min(sample.objects, {}, area));
}

std::string pictures_of(const Study& study, const Rig& rig, const Survey& survey) {
  const std::vector<Sample>& samples = rig.cameras[0].truth.samples;
  const size_t moment = std::ranges::max_element(samples, {}, smallest_object) - samples.begin();
  std::string html = "<div class='grid'>";
  for (size_t camera = 0; camera < rig.cameras.size(); ++camera) {
    const int rate = study.occluded.rates[camera];
    const Sample& truth = rig.cameras[camera].truth.samples[moment];
    const Outcome outcome(truth, survey.at(rate)[camera].detections[moment], 0.3F, Matching::kIou);
    html += html_picture(
        occluded(clear_picture(rig, camera, moment), rig, camera, moment, rate / 100.0F), truth,
        outcome, study.labels, fmt::format("Camera {} at {}%", camera + 1, rate));
  }
  return html + "</div>";
}

nlohmann::json json_of(const Row& row, const Study& study) {
  nlohmann::json json{{"rates", row.rates}, {"view", row.view + 1}};
  for (const Cell& cell : row.cells) {
    nlohmann::json& method = json["methods"][cell.key] = {{"map", cell.map}, {"bytes", cell.bytes}};
    for (size_t i = 0; i < cell.aps.size(); ++i) method["ap"][study.labels[i]] = cell.aps[i];
  }
  return json;
}

}  // namespace

std::string to_text(const Study& study) {
  std::string text = fmt::format("{} moments: {}\n", study.moments, views_of(study.kind));
  for (const auto& [title, table] : tables_of(study))
    text += fmt::format("\n{}\n{}", title, text_table(table));
  return text;
}

std::string to_json(const Study& study) {
  nlohmann::json json{{"views", views_of(study.kind)},
                      {"moments", study.moments},
                      {"three_views", nlohmann::json::array()},
                      {"clear", json_of(study.clear, study)},
                      {"occluded", json_of(study.occluded, study)}};
  for (const Row& row : study.two_views) json["two_views"].push_back(json_of(row, study));
  for (const Row& row : study.three_views) json["three_views"].push_back(json_of(row, study));
  for (const Cell& cell : study.wbf_by_bytes)
    json["wbf_by_bytes"].push_back({{"bytes", cell.bytes}, {"map", cell.map}});
  for (size_t label = 0; label < study.labels.size(); ++label) {
    if (const auto share = study.won_back(label)) json["won_back"][study.labels[label]] = *share;
  }
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::string to_html(const Study& study, const Rig& rig, const Survey& survey,
                    const NamedValues& facts) {
  std::string body =
      html_section("The views",
                   fmt::format("{} moments: {}. Boxes are each camera's own, above a score of 0.3.",
                               study.moments, views_of(study.kind)),
                   pictures_of(study, rig, survey));
  for (const auto& [title, table] : tables_of(study))
    body += html_section(title, "", html_table(table));
  body += html_section("Accuracy against bytes sent", "By one camera, without packet headers.",
                       html_plots(std::vector{bytes_plot(study)}));
  const std::string note = fmt::format("For the class '{}'.", study.labels[study.plotted_label]);
  body +=
      html_section("Precision and recall, two views", note, html_plots(curves_of(study.two_views)));
  if (!study.three_views.empty()) {
    body += html_section("Precision and recall, three views", note,
                         html_plots(curves_of(study.three_views)));
  }
  return html_page("Occlusion study", facts, body);
}

}  // namespace ocelli::occlusion
