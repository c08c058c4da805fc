// Which pictures the labels cover. A picture that no label file speaks of is not known to be empty,
// so it is left out, and that is reported.
#pragma once

#include "host/data/draft.h"

namespace ocelli::data {

// Leaves one sample for each picture. Exports often list one twice: for the set and for its split.
void merge_repeats(Draft& draft);

// Reports each sample that has no picture, with the cause if that can be told.
void report_missing_images(Draft& draft);

// Reports each picture that has no labels, or is in a format that cannot be read.
void report_unlabelled_images(Draft& draft);

// Reports a set in which no picture has a box. If its format lists pictures whether or not anyone
// looked at them, also one in which most have none.
void report_empty_majority(bool lists_every_picture, Draft& draft);

}  // namespace ocelli::data
