#include "host/eval/evaluate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/base/error.h"
#include "host/base/ordered_pool.h"
#include "host/base/progress.h"
#include "host/detect/tiling_advice.h"
#include "host/media/image.h"

namespace ocelli {
namespace {

std::optional<int32_t> model_label_for(const std::string& name,
                                       const std::vector<std::string>& model_labels) {
  static const std::vector<std::vector<std::string>> synonyms{{"person", "pedestrian", "people"},
                                                              {"aeroplane", "airplane"},
                                                              {"motorbike", "motorcycle"},
                                                              {"sofa", "couch"},
                                                              {"tvmonitor", "tv"}};
  if (const auto label = find_label(model_labels, name)) return label;
  for (const std::vector<std::string>& names : synonyms) {
    if (!find_label(names, name)) continue;
    for (const std::string& other : names) {
      if (const auto label = find_label(model_labels, other)) return label;
    }
  }
  // YOLO labels that came without names.
  for (size_t i = 0; i < model_labels.size(); ++i) {
    if (name == std::to_string(i)) return static_cast<int32_t>(i);
  }
  return std::nullopt;
}

float object_size_in(const Sample& sample) {
  double area = 0;
  for (const Object& object : sample.objects) area += object.box.area();
  return std::max(1.0, std::sqrt(area / sample.objects.size()));
}

}  // namespace

std::vector<Detection> ClassMatch::translated(std::vector<Detection> detections) const {
  for (Detection& detection : detections) detection.label = truth_label[detection.label];
  std::erase_if(detections, [](const Detection& detection) { return detection.label < 0; });
  detections.shrink_to_fit();
  return detections;
}

ClassMatch match_classes(Dataset dataset, const std::vector<std::string>& model_labels,
                         const std::map<std::string, std::string>& renames) {
  std::vector<std::string> names = dataset.labels;
  for (const auto& [from, to] : renames) {
    const std::optional<int32_t> label = find_label(dataset.labels, from);
    if (!label) throw Error("the data set has no class '{}' to rename", from);
    if (!find_label(model_labels, to)) throw Error("the model has no class '{}'", to);
    names[*label] = to;
  }
  ClassMatch match{{}, std::vector<int32_t>(model_labels.size(), -1), {}};
  std::vector<int32_t> new_label;
  for (const std::string& name : names) {
    const std::optional<int32_t> label = model_label_for(name, model_labels);
    if (!label) {
      match.unknown_to_model.push_back(name);
    } else if (match.truth_label[*label] < 0) {
      match.truth_label[*label] = static_cast<int32_t>(match.truth.labels.size());
      match.truth.labels.push_back(model_labels[*label]);
    }
    new_label.push_back(label ? match.truth_label[*label] : -1);
  }
  if (match.truth.labels.empty()) {
    throw Error("no class is in both the model ({}) and the data set ({}); pair them with --rename",
                fmt::join(model_labels, ", "), fmt::join(dataset.labels, ", "));
  }
  renumber(dataset, new_label);
  match.truth.samples = std::move(dataset.samples);
  return match;
}

float score_floor(const Description& description, float threshold) {
  // Stock FOMO joins all touching cells that pass, so a lower bar would change its objects.
  if (joins_cells(description.head)) return threshold;
  return std::min(threshold, description.judged_by_centre() ? 0.05F : 0.001F);
}

Evaluation evaluate(const Detector& detector, Dataset dataset, const EvalOptions& options) {
  const Description& description = detector.description();
  Evaluation result;
  result.classes = match_classes(std::move(dataset), description.labels, options.renames);
  const std::vector<Sample>& samples = result.classes.truth.samples;
  if (std::ranges::all_of(samples, [](const Sample& sample) { return sample.objects.empty(); })) {
    throw Error("the {} images to score hold no object of the model's classes", samples.size());
  }
  const float threshold = options.detect.score_threshold.value_or(description.score_threshold);
  DetectOptions detect = options.detect;
  detect.score_threshold = score_floor(description, threshold);

  Progress progress("Scoring", std::ssize(samples));
  const int threads = options.threads > 0 ? options.threads : available_threads();
  std::vector<Detector> detectors(threads, detector);
  TilingAdvice advice(detector, options.detect);
  OrderedPool pool(threads);
  for (const Sample& sample : samples) {
    pool.submit([&](int worker) -> OrderedPool::Finish {
      DetectOptions own = detect;
      if (options.size_from_labels && !sample.objects.empty())
        own.object_size = object_size_in(sample);
      const Image image = read_image(sample.image);
      auto found = detectors[worker].detect(image.view(), own);
      advice.take(image.view(), found);
      return [&, found = std::move(found), inferences = detectors[worker].inferences()] {
        result.found.push_back(result.classes.translated(found));
        result.inferences_per_image += 1.0 * inferences / samples.size();
        progress.advance();
      };
    });
  }
  pool.wait();
  result.advice = advice.text();

  const Matching usual = description.judged_by_centre() ? Matching::kCentre : Matching::kIou;
  result.scores =
      score(result.classes.truth, result.found, {threshold, options.matching.value_or(usual)});
  return result;
}

}  // namespace ocelli
