// The ways of fusing views that the study compares, each as a function of what the views saw.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "host/studies/occlusion/survey.h"

namespace ocelli::occlusion {

// One camera at one rate of occlusion, in per cent.
struct OccludedView {
  size_t camera = 0;
  int rate = 0;

  auto operator<=>(const OccludedView&) const = default;
};

struct Fused {
  std::vector<Frames> views;  // what each view ends up with
  double bytes = 0;           // that one view sends a frame, on average, without packet headers
};

struct StudiedMethod {
  std::string key, name;
  std::function<Fused(std::span<const OccludedView>)> fuse;
};

// The rig and the survey must outlive these.
StudiedMethod one_view(const Survey& survey);

// The paper's, with the settings behind its tables: it fuses the candidates, in place of NMS.
StudiedMethod wbf(const Survey& survey);

// The same on each view's best `most` detections. Weak candidates then dilute no mean score.
StudiedMethod wbf_after_nms(const Survey& survey, size_t most = SIZE_MAX);

// Ocelli's. On footage it first calibrates itself in a pass without labels. Unrelated stills hold
// nothing to learn from, so there it is given the rig's corners as four point pairs.
StudiedMethod ocelli_fusion(const Rig& rig, const Survey& survey);

// A control: `method` run on each view by itself.
StudiedMethod alone(StudiedMethod method);

}  // namespace ocelli::occlusion
