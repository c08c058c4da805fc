// Finds the samples that are frames of one video, which must not be scattered over train and val.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "host/data/dataset.h"

namespace ocelli::data {

// Roboflow names each augmented copy of a picture NAME.rf.HASH.jpg. This is NAME, or for any other
// picture its file's name.
std::string source_name(const Sample& sample);

// Each sequence's name, and the indices of its frames in the order of time. A sequence is a group
// that the labels state, or numbered pictures whose names or content show that they are frames.
std::map<std::string, std::vector<size_t>> sequences_in(std::span<const Sample> samples,
                                                        std::span<const size_t> indices);

}  // namespace ocelli::data
