// Feature-level fusion as in Cheng, Aslanov and Kanjo (2026). A YOLOv2 network is cut where its
// passthrough joins its head. The part before stays frozen and runs once for each picture. The part
// after takes both views' maps, joined, into its convolution and batch norm, and is trained.
#pragma once

#include "host/studies/occlusion/exchange.h"

namespace ocelli::occlusion::features {

// Reads the model and the request, and writes one answer for each variant.
void answer_request(const Folder& folder);

}  // namespace ocelli::occlusion::features
