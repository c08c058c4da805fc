// Keeps a run true to the images that it has trained on, across interruptions and fine-tuning.
#pragma once

#include "host/base/output.h"
#include "host/eval/training_images.h"
#include "host/train/job/job.h"

namespace ocelli::train {

// What trained the model that a run starts from. Empty for no model, or for one that does not say.
TrainingImages seen_by_start(const std::filesystem::path& weights);

// Moves val images that are in `seen` to the train split, unless none with an object would be left.
void validate_on_unseen(const TrainingImages& seen, Dataset& dataset);

// Gives the set the split of the folder's job, if it has one. A job has no file names, so
// images are told by their sizes and boxes. One that it does not know counts as a training image.
void keep_split_of_run(const JobFolder& folder, Dataset& dataset);

// The files of those models that are named, for the rule on outputs.
Inputs model_files(std::initializer_list<std::filesystem::path> names);

}  // namespace ocelli::train
