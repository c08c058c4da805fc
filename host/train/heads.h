// The heads that make a backbone a detector. Each replaces whatever head the network had.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/data/dataset.h"
#include "host/detect/description.h"
#include "host/train/job/network.h"

namespace ocelli::train {

// Ours, for whole frames: an anchor-free pyramid over strides 8, 16 and 32.
void add_pyramid_head(Network& network, int classes, uint32_t seed);

// Ours, for small objects: context from stride 32 or 16 flows down to one anchor-free map at
// `stride`.
void add_small_object_head(Network& network, int classes, int stride, uint32_t seed);

// YOLOv2's, with the passthrough, as Cheng et al. put it on MCUNet.
void add_yolo_head(Network& network, int classes, int anchors, uint32_t seed);

// FOMO's, without its softmax.
void add_fomo_head(Network& network, int classes, uint32_t seed);

// k-means of the boxes' shapes under the IoU distance, in cells of a grid over each image.
std::vector<Anchor> find_anchors(std::span<const Sample> samples, int count, int columns, int rows);

// Makes a trained detector predict `labels`. A class that it knows by name keeps its weights, and a
// new one starts as the mean of them all. Puts the outputs in the order that the losses expect.
void relabel(Network& network, const Description& description, std::span<const std::string> labels);

}  // namespace ocelli::train
