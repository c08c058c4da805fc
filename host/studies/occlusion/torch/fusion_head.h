// Feature-level fusion as in Cheng, Aslanov and Kanjo (2026). A YOLOv2 network is cut where its
// passthrough joins its head. The part before stays frozen and runs once for each picture. The part
// after takes both views' maps, joined, into its convolution and batch norm, and is trained.
#pragma once

#include <vector>

#include "host/studies/occlusion/exchange.h"
#include "host/toolchain/model/graph.h"

namespace ocelli::train::features {

// One answer for each variant.
std::vector<Answer> train_and_detect(const Graph& model, const Request& request);

}  // namespace ocelli::train::features
