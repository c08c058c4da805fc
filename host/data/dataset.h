// Labelled images, whatever tool wrote them. These types and dataset.cc need only the standard
// library and fmt, so that the trainer builds on a machine with nothing else.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/vision/detection.h"

namespace ocelli {

enum class Split : uint8_t { kTrain, kVal, kTest };

// "train", "val" or "test".
const char* name_of(Split split);

// Takes the usual spellings in any letter case, such as "valid", "Testing" and "train2017".
std::optional<Split> split_named(std::string_view name);

struct Object {
  Box box;                 // in the upright image's pixels, inside it, never empty
  int32_t label = 0;       // index into Dataset::labels
  bool difficult = false;  // finding it earns nothing, and missing it costs nothing
  bool crowd = false;      // difficult, and holds any number of objects of its class
};

struct Sample {
  std::filesystem::path image;
  int width = 0, height = 0;  // after EXIF rotation
  std::vector<Object> objects;
  std::vector<Box> ignored;  // regions left unlabelled, such as `DontCare`: nothing there counts
  Split split = Split::kTrain;
  std::string group;  // the sequence or object that it is a view of, if the layout says
};

struct Dataset {
  std::vector<std::string> labels;
  std::vector<Sample> samples;
};

// Finds a class by name: exactly if possible, or else without regard to letter case or separators.
std::optional<int32_t> find_label(std::span<const std::string> labels, std::string_view name);

// Keeps every image, and the objects of the named classes. The labels become `names`, in that order
// and spelling. Throws if the set lacks one.
Dataset keep_classes(Dataset dataset, std::span<const std::string> names);

// Gives each object the label `new_label[label]`, and drops it if that is negative.
void renumber(Dataset& dataset, std::span<const int32_t> new_label);

// The samples of one split, in their order.
Dataset keep_split(Dataset dataset, Split split);

// A hash of the bytes of the sample's picture: the same for a renamed, moved or copied file.
uint64_t content_fingerprint(const Sample& sample);

// Tells one training split from another by its pictures' names and sizes. Models from 0.1.0 have it
// in their metadata under this key; later ones have eval/training_images.h's list.
std::string training_fingerprint(const Dataset& dataset);
inline constexpr const char* kTrainedOnKey = "ocelli.trained_on";

// The same with every compiler and library, which std::hash is not.
uint64_t stable_hash(std::string_view text, uint64_t seed = 0);

}  // namespace ocelli
