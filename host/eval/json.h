// What `data` and `eval` print for programs.
#pragma once

#include <string>

#include "host/data/load.h"
#include "host/eval/evaluate.h"
#include "host/eval/training_images.h"

namespace ocelli {

std::string to_json(const Inspection& inspection);

std::string to_json(const Evaluation& evaluation, const ScoredImages& images);

// The scored labels and detections in one file. It is a COCO label file, whose key "detections"
// holds COCO results, so that any other scorer can check ours.
std::string to_coco_json(const Evaluation& evaluation);

}  // namespace ocelli
