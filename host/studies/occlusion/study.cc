#include "host/studies/occlusion/study.h"

#include <algorithm>

#include "host/base/progress.h"
#include "host/data/totals.h"

namespace ocelli::occlusion {
namespace {

// Labels and detections of the moments that are scored.
struct Scored {
  Dataset truth;
  Frames found;

  void add(const Rig& rig, size_t camera, const Frames& frames) {
    truth.labels = rig.cameras[camera].truth.labels;
    for (size_t i = 0; i < frames.size(); ++i) {
      if (!rig.moments[i].scored) continue;
      truth.samples.push_back(rig.cameras[camera].truth.samples[i]);
      found.push_back(frames[i]);
    }
  }
};

// A class counts for the cameras that see it.
Cell cell_of(const StudiedMethod& method, const std::vector<Scores>& castings) {
  Cell cell{method.key, method.name, 0, 0, {}, {}};
  int classes = 0;
  for (size_t label = 0; label < castings[0].classes.size(); ++label) {
    double sum = 0;
    int count = 0;
    for (const Scores& scores : castings) {
      sum += scores.classes[label].ap;
      count += scores.classes[label].objects > 0;
    }
    cell.aps.push_back(sum / std::max(count, 1));
    cell.map += cell.aps.back();
    classes += count > 0;
  }
  cell.map /= std::max(classes, 1);
  return cell;
}

class Bench {
 public:
  Bench(const Rig& rig, size_t plotted_label, int64_t settings)
      : rig_(rig), plotted_label_(plotted_label), progress_("Fusing", settings) {}

  // A row for each of the first `reported` views.
  std::vector<Row> rows(const std::vector<int>& rates, std::span<const StudiedMethod> methods,
                        size_t reported) {
    std::vector<Row> result;
    for (size_t view = 0; view < reported; ++view) result.push_back({rates, view, {}});
    for (const StudiedMethod& method : methods) add_cells(method, result);
    progress_.advance();
    return result;
  }

 private:
  void add_cells(const StudiedMethod& method, std::vector<Row>& rows) const {
    const std::vector<int>& rates = rows[0].rates;
    const auto castings = rig_.castings(rates.size());
    std::vector<std::vector<Scores>> scores(rows.size());
    std::vector<Scored> pooled(rows.size());
    double bytes = 0;
    for (const std::vector<size_t>& cameras : castings) {
      std::vector<OccludedView> views;
      for (size_t i = 0; i < cameras.size(); ++i) views.push_back({cameras[i], rates[i]});
      const Fused fused = method.fuse(views);
      bytes += fused.bytes / castings.size();
      for (size_t view = 0; view < rows.size(); ++view) {
        Scored own;
        own.add(rig_, cameras[view], fused.views[view]);
        pooled[view].add(rig_, cameras[view], fused.views[view]);
        scores[view].push_back(score(own.truth, own.found));
      }
    }
    for (size_t view = 0; view < rows.size(); ++view) {
      Cell& cell = rows[view].cells.emplace_back(cell_of(method, scores[view]));
      cell.bytes = bytes;
      cell.curve = score(pooled[view].truth, pooled[view].found).classes[plotted_label_].curve;
    }
  }

  const Rig& rig_;
  size_t plotted_label_;
  Progress progress_;
};

// The paper's "2-view" column of Table 6, where the third view stays by itself.
StudiedMethod first_two(const StudiedMethod& method, const StudiedMethod& otherwise) {
  return {method.key + "_two_views", method.name + " of 1 and 2",
          [=](std::span<const OccludedView> views) {
            Fused fused = method.fuse(views.first(2));
            fused.views.push_back(otherwise.fuse(views.last(1)).views[0]);
            return fused;
          }};
}

size_t commonest_label(const Rig& rig) {
  const std::vector<int64_t> boxes = totals_of(rig.cameras[0].truth).boxes_by_class;
  return std::ranges::max_element(boxes) - boxes.begin();
}

}  // namespace

const Cell& Row::operator[](const std::string& key) const {
  return cells.at(std::ranges::find(cells, key, &Cell::key) - cells.begin());
}

const Row& Study::lopsided() const {
  return *std::ranges::max_element(
      two_views, {}, [](const Row& row) { return row.rates[row.view] - row.rates[1 - row.view]; });
}

std::optional<double> Study::won_back(size_t label) const {
  const double hidden = occluded["one_view"].aps[label],
               cost = clear["one_view"].aps[label] - hidden;
  if (cost <= 0) return std::nullopt;
  return (occluded["ocelli"].aps[label] - hidden) / cost;
}

std::vector<std::vector<int>> rate_settings(std::span<const int> rates, size_t views) {
  if (views == 0) return {{}};
  std::vector<std::vector<int>> settings;
  for (size_t first = 0; first < rates.size(); ++first) {
    for (std::vector<int>& rest : rate_settings(rates.subspan(first), views - 1)) {
      rest.insert(rest.begin(), rates[first]);
      settings.push_back(std::move(rest));
    }
  }
  return settings;
}

Study compare(const Rig& rig, const Survey& survey, std::span<const int> rates,
              std::span<const StudiedMethod> pair_methods) {
  Study study;
  study.kind = rig.kind;
  study.labels = rig.cameras[0].truth.labels;
  study.cameras = rig.cameras.size();
  study.moments = std::ranges::count_if(rig.moments, &Moment::scored);
  study.plotted_label = commonest_label(rig);

  const StudiedMethod plain = one_view(survey), paper = wbf(survey),
                      ours = ocelli_fusion(rig, survey);
  const std::vector<StudiedMethod> for_all{plain,       alone(paper), paper, wbf_after_nms(survey),
                                           alone(ours), ours};
  const std::vector<StudiedMethod> for_three{plain, alone(paper),          first_two(paper, plain),
                                             paper, wbf_after_nms(survey), first_two(ours, plain),
                                             ours};
  std::vector<StudiedMethod> for_two = for_all;
  for_two.insert(for_two.begin() + 4, pair_methods.begin(), pair_methods.end());
  const auto pairs = rate_settings(rates, 2);
  const auto triples = study.cameras > 2 ? rate_settings(rates, 3) : decltype(pairs){};

  Bench bench(rig, study.plotted_label, std::ssize(pairs) + std::ssize(triples) + 3);
  for (const std::vector<int>& setting : pairs) {
    std::ranges::move(bench.rows(setting, for_two, 2), std::back_inserter(study.two_views));
  }
  for (const std::vector<int>& setting : triples) {
    std::ranges::move(bench.rows(setting, for_three, 3), std::back_inserter(study.three_views));
  }
  std::vector<int> one_hidden(study.cameras, rates.front());
  one_hidden[0] = rates.back();
  study.clear = bench.rows(std::vector(study.cameras, 0), for_all, 1)[0];
  study.occluded = bench.rows(one_hidden, for_all, 1)[0];

  std::vector<StudiedMethod> limited;
  for (const size_t most : {1, 2, 5, 10, 20, 60}) limited.push_back(wbf_after_nms(survey, most));
  study.wbf_by_bytes = bench.rows(study.lopsided().rates, limited, 2)[study.lopsided().view].cells;
  return study;
}

}  // namespace ocelli::occlusion
