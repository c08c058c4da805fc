// Feature-level fusion for the study. Its training needs Torch, so a program of its own does it.
#pragma once

#include <span>
#include <vector>

#include "host/studies/occlusion/methods.h"

namespace ocelli::occlusion {

// Throws unless feature-level fusion can be built on a model of this description.
void check_features_possible(const Description& description);

// Trains and runs every variant for two views at each setting of `rates`. The methods look up the
// results. The survey must have kept its inputs.
std::vector<StudiedMethod> feature_methods(const Graph& model, const ClassMatch& classes,
                                           const Rig& rig, const Survey& survey,
                                           std::span<const int> rates);

}  // namespace ocelli::occlusion
