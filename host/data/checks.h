// From what the label files state to samples that agree with their pictures. Whatever is mended or
// left out on the way is added to the draft's problems.
#pragma once

#include "host/data/draft.h"

namespace ocelli::data {

// A sample whose labels and folders name no split is a training sample.
Dataset check(Draft& draft);

}  // namespace ocelli::data
