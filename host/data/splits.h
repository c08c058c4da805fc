// Keeps held-out images honest: finds copies across splits, and makes a split where there is none.
#pragma once

#include <cstdint>

#include "host/data/load.h"

namespace ocelli::data {

// Reports pictures that are in two splits, and lists the training copies as leaks.
void find_leaks(Inspection& inspection);

// Moves a fifth of the training images to val. Copies of one picture stay together, and so do the
// frames of a sequence, unless it is too long to spare: then its end is held out. The choice
// depends only on the seed and the pictures' names and content.
void hold_out(Dataset& dataset, uint32_t seed);

}  // namespace ocelli::data
