// What names a YOLO set's classes and splits: data.yaml (Ultralytics, Roboflow), obj.data and
// obj.names (Darknet), or classes.txt (LabelImg, Label Studio).
#pragma once

#include "host/data/formats/format.h"

namespace ocelli::data {

struct YoloConfig {
  std::map<int, std::string> names;
  std::vector<SplitList> lists;
  std::map<Path, Split> sources;  // folders and single pictures
  int keypoint_numbers = 0;       // how many numbers follow the box in a pose set
};

bool is_yolo_config(const Path& file, std::string_view start);

// Reads the one among `files` that describes the set, and adds the folders that it names to the
// draft's tree, wherever they are.
YoloConfig read_yolo_config(std::span<const Path> files, Draft& draft);

// Gives the samples their splits, and leaves out those in no folder that the config names.
void apply_splits(const YoloConfig& config, Draft& draft);

}  // namespace ocelli::data
