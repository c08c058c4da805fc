// From options and a data set to a job for the Torch worker.
#pragma once

#include <filesystem>

#include "host/data/dataset.h"
#include "host/train/job/job.h"
#include "host/train/options.h"

namespace ocelli::train {

// Trains on the set's train split and validates on its val split. The job's samples keep the paths
// of their images until it is saved.
Job make_job(const TrainOptions& options, const Dataset& dataset);

// The two halves of that, for a caller that changes the network in between.
Job design_job(TrainOptions options, const Dataset& dataset);
void add_views_and_recipe(const TrainOptions& options, const Dataset& dataset, Job& job);

// Writes the job's images to `path`, each no larger than its views need.
void pack_images(const Job& job, const TrainOptions& options, const std::filesystem::path& path);

}  // namespace ocelli::train
