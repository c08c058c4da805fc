// Crops of labelled images, drawn at the network's input size.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/train/job/image_pack.h"
#include "host/train/job/job.h"

namespace ocelli::train {

struct Batch {
  int width = 0, height = 0;
  std::vector<uint8_t> pixels;  // NHWC, RGB
  // For each image, in its pixels. Nothing is learnt inside a `difficult` one, which also stands
  // for an unlabelled region and for an object that is mostly out of view.
  std::vector<std::vector<Object>> objects;

  int size() const { return static_cast<int>(objects.size()); }
};

// Exactly as the detector will see them, through the core's resampler.
Batch plain_batch(const Job& job, const ImagePack& images, std::span<const Crop> crops);

// The same `seed` gives the same batch. Mosaic and mixup draw their other images from `job.train`.
Batch augmented_batch(const Job& job, const ImagePack& images, std::span<const Crop> crops,
                      const Augmentation& augmentation, uint64_t seed);

// The training crops of one epoch, shuffled, with no more empty ones than the recipe allows. Every
// epoch has the same number, a whole number of batches.
std::vector<Crop> epoch_crops(const Job& job, int epoch);

}  // namespace ocelli::train
