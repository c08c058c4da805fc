// How large a set's objects are, and the frames or tiles through which a network sees them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/data/dataset.h"
#include "host/train/job/job.h"

namespace ocelli::train {

// Whether the typical object would be only a few pixels across in a whole-frame network's input.
bool has_small_objects(std::span<const Sample> samples);

// As in Boyle et al.: each frame is scaled by its own objects, to `target_size` input pixels.
void describe_tiling_by_frame(std::span<const Sample> samples, float target_size,
                              Description& description);

// Frames from one camera all get one scale, which keeps the smallest class large enough to
// find. With several cameras, the detector measures the objects in each picture.
void describe_tiling_by_class(std::span<const Sample> samples, std::optional<float> target_size,
                              Description& description);

// The windows of one frame for an input of this size, with the object size taken from its labels if
// the scale varies by frame. They are the detector's own tiles.
std::vector<Box> windows_of(const Sample& sample, const Description& description, int width,
                            int height);

}  // namespace ocelli::train
