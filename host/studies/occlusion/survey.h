// What the detector finds in every picture of a rig, at every rate of occlusion.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "host/eval/evaluate.h"
#include "host/studies/occlusion/rig.h"

namespace ocelli::occlusion {

// That WBF takes from a picture. The paper's network has no more: five anchors in 5 by 5 cells.
inline constexpr size_t kMostBoxes = 125;

using Frames = std::vector<std::vector<Detection>>;  // for each moment, best first

// In the rig's frame, with the labels of its truth.
struct Footage {
  Frames detections;
  Frames candidates;          // before NMS, which is what the paper fuses
  std::vector<Image> inputs;  // at the network's size, if asked for
};

// By rate in per cent, then by camera.
using Survey = std::map<int, std::vector<Footage>>;

Survey survey(const Rig& rig, const Graph& model, const ClassMatch& classes,
              std::span<const int> rates, bool keep_inputs);

}  // namespace ocelli::occlusion
