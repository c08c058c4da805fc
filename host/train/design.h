// The network that a run starts with, from the user's options and the data.
#pragma once

#include <span>
#include <string>

#include "host/data/dataset.h"
#include "host/train/heads.h"
#include "host/train/job/job.h"

namespace ocelli::train {

// The preset of that name, or the one that "auto" stands for.
const Preset& choose_preset(std::string_view name, std::span<const Sample> training);

// Sets the job's description, network, teacher and budget.
void design(const TrainOptions& wishes, std::span<const Sample> training, Job& job);

}  // namespace ocelli::train
