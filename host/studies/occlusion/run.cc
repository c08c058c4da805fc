#include "host/studies/occlusion/run.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/error.h"
#include "host/base/output.h"
#include "host/data/mot.h"
#include "host/eval/training_images.h"
#include "host/studies/occlusion/features.h"

namespace ocelli::occlusion {
namespace {

constexpr size_t kMostRates = 5;

std::vector<int> in_order(std::vector<int> rates) {
  std::ranges::sort(rates);
  rates.erase(std::unique(rates.begin(), rates.end()), rates.end());
  if (rates.empty() || rates.size() > kMostRates || rates.front() < 1 || rates.back() > 100) {
    throw Error("give 1 to {} rates of occlusion, each from 1 to 100 per cent", kMostRates);
  }
  return rates;
}

RigKind kind_of(const Inspection& inspection) {
  if (inspection.layout == "MOTChallenge") return RigKind::kCameras;
  return inspection.dataset.samples[0].group.empty() ? RigKind::kWarped : RigKind::kAround;
}

std::string mot_row(size_t moment, const Detection& detection) {
  const Box& box = detection.box;
  return fmt::format("{},-1,{:.2f},{:.2f},{:.2f},{:.2f},{:.4f},{},1\n", moment + 1, box.x1, box.y1,
                     box.width(), box.height(), detection.score, detection.label + 1);
}

}  // namespace

StudyRun run_study(const Graph& model, const std::filesystem::path& path, StudyOptions options) {
  std::vector<int> rates = in_order(std::move(options.rates));
  const Description description = read_description(model);
  if (options.features) check_features_possible(description);
  const Inspection inspection = inspect_dataset(path);
  const RigKind kind = kind_of(inspection);
  Dataset dataset =
      kind == RigKind::kCameras
          ? usable_part(inspection)
          : images_to_score(inspection, model, options.split ? name_of(*options.split) : "")
                .dataset;
  if (!options.classes.empty()) dataset = keep_classes(std::move(dataset), options.classes);
  const ClassMatch classes = match_classes(std::move(dataset), description.labels);

  StudyRun run;
  run.rig = make_rig(kind, classes.truth, options.seed);
  if (kind == RigKind::kCameras) {
    const std::filesystem::path camera = classes.truth.samples[0].image.parent_path().parent_path();
    if (const double rate = read_mot_sequence(camera).frame_rate; rate > 0)
      run.rig.frame_rate = rate;
  }
  rates.insert(rates.begin(), 0);
  run.survey = survey(run.rig, model, classes, rates, options.features);
  rates.erase(rates.begin());
  std::vector<StudiedMethod> pair_methods;
  if (options.features) pair_methods = feature_methods(model, classes, run.rig, run.survey, rates);
  run.study = compare(run.rig, run.survey, rates, pair_methods);
  return run;
}

void save_footage(const StudyRun& run, const std::filesystem::path& folder) {
  const auto save = [](const std::filesystem::path& file, const std::string& text) {
    Output(file, kPlainOutput).write(text);
  };
  const Rig& rig = run.rig;
  for (const auto& [rate, cameras] : run.survey) {
    for (size_t camera = 0; camera < cameras.size(); ++camera) {
      const Dataset& truth = rig.cameras[camera].truth;
      std::string found, labelled;
      for (size_t moment = 0; moment < rig.moments.size(); ++moment) {
        for (const Detection& detection : cameras[camera].detections[moment])
          found += mot_row(moment, detection);
        for (const Object& object : truth.samples[moment].objects) {
          labelled += mot_row(moment, {object.box, object.difficult ? 0.0F : 1.0F, object.label});
        }
      }
      const std::filesystem::path sequence = folder / fmt::format("{}/cam{}", rate, camera + 1);
      save(sequence / "seqinfo.ini",
           fmt::format(
               "[Sequence]\nname=cam{}\nframeRate={}\nseqLength={}\nimWidth={}\nimHeight={}\n",
               camera + 1, rig.frame_rate, rig.moments.size(), rig.width, rig.height));
      save(sequence / "det/det.txt", found);
      save(sequence / "gt/gt.txt", labelled);
      save(sequence / "gt/labels.txt", fmt::format("{}\n", fmt::join(truth.labels, "\n")));
    }
  }
}

}  // namespace ocelli::occlusion
