// A job from start to finish: train, calibrate, fine-tune in int8 and write the outcome.
#pragma once

#include "host/train/job/image_pack.h"
#include "host/train/job/job.h"
#include "host/train/torch/validate.h"

namespace ocelli::train {

// Saves a checkpoint after each epoch, and goes on from the folder's checkpoint if it has one.
void fit(const JobFolder& folder);

// The int8 model of the checkpoint's network, with its scores. Leaves `device` to the caller.
Outcome finish(const Job& job, const ImagePack& images, at::Device device,
               const Checkpoint& trained, Scenes scenes = Scenes::kLikeTheJobs);

}  // namespace ocelli::train
