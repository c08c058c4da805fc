#include "host/studies/occlusion/features.h"

#include <algorithm>
#include <array>
#include <map>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/studies/occlusion/exchange.h"
#include "host/studies/occlusion/study.h"
#include "host/toolchain/model/tflite.h"
#include "host/train/launch.h"

namespace ocelli::occlusion {
namespace {

// A request in the making. A view's shots, and a pair's pairings, are one a moment, in a row.
class Requester {
 public:
  Requester(const ClassMatch& classes, const Rig& rig, const Survey& survey)
      : classes_(classes), rig_(rig), survey_(survey) {
    request.seed = rig.seed;
  }

  void add_pair(const OccludedView& own, const OccludedView& peer) {
    if (!first_pairing.emplace(std::pair(own, peer), request.pairings.size()).second) return;
    const int32_t own_shot = first_shot(own), peer_shot = first_shot(peer);
    const auto link = static_cast<int32_t>(own.camera * rig_.cameras.size() + peer.camera);
    for (int32_t i = 0; i < std::ssize(rig_.moments); ++i) {
      request.pairings.push_back(
          {own_shot + i, peer_shot + i, link, rig_.moments[i].fold, rig_.moments[i].scored});
    }
  }

  features::Request request;
  std::map<std::pair<OccludedView, OccludedView>, size_t> first_pairing;

 private:
  int32_t first_shot(const OccludedView& view) {
    const auto [first, fresh] = first_shot_.emplace(view, request.shots.size());
    for (size_t i = 0; fresh && i < rig_.moments.size(); ++i) {
      const Image& input = survey_.at(view.rate)[view.camera].inputs[i];
      features::Shot& shot = request.shots.emplace_back(input.pixels);
      for (const Object& object : rig_.cameras[view.camera].truth.samples[i].objects) {
        const Box box =
            scaled(object.box, 1.0F * input.width / rig_.width, 1.0F * input.height / rig_.height);
        const auto label =
            std::ranges::find(classes_.truth_label, object.label) - classes_.truth_label.begin();
        shot.objects.push_back({{box, 1, static_cast<int32_t>(label)}, object.difficult});
      }
    }
    return first->second;
  }

  const ClassMatch& classes_;
  const Rig& rig_;
  const Survey& survey_;
  std::map<OccludedView, int32_t> first_shot_;
};

std::vector<features::Answer> ask_worker(const Graph& model, const features::Request& request) {
  const TemporaryFolder temporary;
  const features::Folder folder{temporary.path()};
  write_file(folder.model(), write_tflite(model));
  train::archive_of(request).save(folder.request());
  if (ChildProcess(train::worker_command({"--features", folder.path})).wait() != 0) {
    throw Error("training the feature-level fusion failed");
  }
  return train::load<std::vector<features::Answer>>(folder.answers());
}

}  // namespace

void check_features_possible(const Description& description) {
  if (description.head != HeadKind::kYoloV2 || description.preprocessing.fit != Fit::kStretch) {
    throw Error("--features needs the paper's network: a YOLOv2 head on stretched frames");
  }
}

std::vector<StudiedMethod> feature_methods(const Graph& model, const ClassMatch& classes,
                                           const Rig& rig, const Survey& survey,
                                           std::span<const int> rates) {
  Requester requester(classes, rig, survey);
  for (const std::vector<size_t>& cameras : rig.castings(2)) {
    for (const std::vector<int>& setting : rate_settings(rates, 2)) {
      const OccludedView first{cameras[0], setting[0]}, second{cameras[1], setting[1]};
      requester.add_pair(first, second);
      requester.add_pair(second, first);
    }
  }
  const Image& input = survey.at(rates[0])[0].inputs[0];
  const Box frame = input.view().bounds();
  constexpr std::array<std::array<const char*, 2>, 3> kNames{
      {{"features_alone", "features alone"},
       {"features", "features"},
       {"features_aligned", "aligned features"}}};

  std::vector<StudiedMethod> methods;
  for (const features::Answer& answer : ask_worker(model, requester.request)) {
    std::map<std::pair<OccludedView, OccludedView>, Frames> found;
    for (const auto& [pair, first] : requester.first_pairing) {
      for (const std::vector<features::Annotation>& annotations :
           std::span(answer.found).subspan(first, rig.moments.size())) {
        for (Detection& detection : found[pair].emplace_back(
                 classes.translated({annotations.begin(), annotations.end()}))) {
          detection.box = scaled(intersection(detection.box, frame), rig.width / frame.x2,
                                 rig.height / frame.y2);
        }
      }
    }
    const auto [key, name] = kNames[static_cast<size_t>(answer.variant)];
    methods.push_back(
        {key, name,
         [found = std::move(found), bytes = answer.bytes](std::span<const OccludedView> views) {
           return Fused{{found.at({views[0], views[1]}), found.at({views[1], views[0]})},
                        1.0 * bytes};
         }});
  }
  return methods;
}

}  // namespace ocelli::occlusion
