// The heads that make a backbone a detector, and the table of `--preset`s that use them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/data/dataset.h"
#include "host/detect/description.h"
#include "host/train/options.h"

namespace ocelli::train {

constexpr int kAnchorCount = 5;  // of a new head that has anchors
constexpr std::string_view kWholeFrame = "whole-frame", kSmallObjects = "small-objects";

// A head, with the way that it is trained.
struct Preset {
  enum class Tiles { kIfAsked, kByFrame, kByClass };  // see crops.h

  std::string_view name;
  HeadKind head;
  // Replaces whatever head the network had.
  void (*add_head)(Network& network, int classes, const TrainOptions& options);
  Tiles tiles = Tiles::kIfAsked;
  std::vector<std::filesystem::path> starts = {""};  // most accurate first; "" is random weights
  Backbone backbone = Backbone::kFomo;               // for random weights
  int size = 192;                                    // of the input
  bool plain_recipe = false;  // Cheng et al.'s Appendix B: no augmentation or weight averaging
  bool soft_f1 = false;
};

std::span<const Preset> presets();
const Preset& preset_named(std::string_view name);
// The one under which the model keeps its head, if that can be trained.
const Preset& preset_keeping(const Description& model);

// k-means of the boxes' shapes under the IoU distance, in cells of a grid over each image.
std::vector<Anchor> find_anchors(std::span<const Sample> samples, int count, int columns, int rows);

// Makes a trained detector predict `labels`. A class that it knows by name keeps its weights, and a
// new one starts as the mean of them all. Puts the outputs in the order that the losses expect.
void relabel(Network& network, const Description& description, std::span<const std::string> labels);

}  // namespace ocelli::train
