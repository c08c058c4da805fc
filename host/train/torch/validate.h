// Runs a Module over a job's crops to score it, or to find the range of its activations.
#pragma once

#include <vector>

#include "host/train/job/image_pack.h"
#include "host/train/job/job.h"
#include "host/train/torch/module.h"

namespace ocelli::train {

// Each image's detections in the input's pixels, through the core's decoder.
std::vector<std::vector<Detection>> decode_batch(const Description& description,
                                                 const Network& shape,
                                                 const std::vector<at::Tensor>& outputs,
                                                 float threshold);

// The score, as Outcome defines it, on at most `most` of the validation crops, evenly spread.
float validate(Module& module, Mode mode, const Job& job, const ImagePack& images, size_t most);

// What a model will be shown.
enum class Scenes {
  kLikeTheJobs,
  kOthersToo,  // also scenes unlike the job's, so activations may exceed the ranges seen here
};

// Equalises the module for int8 and sets its activations' quantisation, from a sample of the
// training crops.
void calibrate(Module& module, const Job& job, const ImagePack& images,
               Scenes scenes = Scenes::kLikeTheJobs);

}  // namespace ocelli::train
