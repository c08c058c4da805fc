// The whole study, from a model and a data set on disk.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/studies/occlusion/study.h"

namespace ocelli::occlusion {

struct StudyOptions {
  std::vector<int> rates{30, 50};    // in per cent
  std::vector<std::string> classes;  // of the set; by default all that the model knows
  std::optional<Split> split;        // for single pictures; by default the held-out one
  bool features = false;             // also train and score feature-level fusion
  uint32_t seed = 0;
};

struct StudyRun {
  Rig rig;
  Survey survey;
  Study study;
};

// The set's layout decides the kind of rig.
StudyRun run_study(const Graph& model, const std::filesystem::path& path, StudyOptions options);

// Each camera's detections and labels at each rate, as MOTChallenge folders that `fuse` reads.
void save_footage(const StudyRun& run, const std::filesystem::path& folder);

}  // namespace ocelli::occlusion
