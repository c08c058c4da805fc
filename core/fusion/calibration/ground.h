// A rough plan of the ground, from one camera's boxes alone. Heights shrink linearly towards the
// horizon, which gives the perspective, and the unit of the plan is the height of an object. Only
// the depth axis stays uncertain, by the unknown focal length.
#pragma once

#include "core/fusion/calibration/snapshots.h"

namespace ocelli::fusion {

// The map from the view to the plan, for one side of the snapshots: &Snapshot::own or ::peer. Its
// depth at a point is the height of an object of `kind` that stands there.
Homography ground_plan(const Snapshots& snapshots, Span<const Keypoint> Snapshot::*side, int kind);

// The kind that both cameras see most of.
int commonest_kind(const Snapshots& snapshots);

}  // namespace ocelli::fusion
