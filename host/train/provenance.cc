#include "host/train/provenance.h"

#include <algorithm>
#include <deque>
#include <map>

#include "host/toolchain/model/tflite.h"

namespace ocelli::train {
namespace {

namespace fs = std::filesystem;

bool is_model(const fs::path& name) { return !name.empty() && name.extension() != ".safetensors"; }

std::vector<float> outline_of(const Sample& sample) {
  std::vector<float> outline = {static_cast<float>(sample.width),
                                static_cast<float>(sample.height)};
  for (const Object& object : sample.objects) {
    outline.insert(outline.end(), {object.box.x1, object.box.y1, object.box.x2, object.box.y2});
  }
  return outline;
}

void take_if_it_can_validate(Dataset changed, Dataset& dataset) {
  const auto validates = [](const Sample& s) {
    return s.split == Split::kVal && !s.objects.empty();
  };
  if (std::ranges::any_of(changed.samples, validates)) dataset = std::move(changed);
}

}  // namespace

TrainingImages seen_by_start(const fs::path& weights) {
  return is_model(weights) ? TrainingImages::of(load_model(weights)) : TrainingImages();
}

void validate_on_unseen(const TrainingImages& seen, Dataset& dataset) {
  Dataset changed = dataset;
  for (Sample& sample : changed.samples) {
    if (sample.split == Split::kVal && seen.contains(sample)) sample.split = Split::kTrain;
  }
  take_if_it_can_validate(std::move(changed), dataset);
}

void keep_split_of_run(const JobFolder& folder, Dataset& dataset) {
  if (!fs::exists(folder.job())) return;
  Job job = load<Job>(folder.job());
  for (const Crop& crop : job.val) job.samples.at(crop.sample).split = Split::kVal;
  std::map<std::vector<float>, std::deque<Split>> splits;  // images that look alike, in order
  for (const Sample& sample : job.samples) splits[outline_of(sample)].push_back(sample.split);

  Dataset changed = dataset;
  for (Sample& sample : changed.samples) {
    if (sample.split == Split::kTest) continue;
    std::deque<Split>& alike = splits[outline_of(sample)];
    sample.split = alike.empty() ? Split::kTrain : alike.front();
    if (!alike.empty()) alike.pop_front();
  }
  take_if_it_can_validate(std::move(changed), dataset);
}

Inputs model_files(std::initializer_list<fs::path> names) {
  Inputs inputs;
  for (const fs::path& name : names) inputs.add(is_model(name) ? find_model(name) : name);
  return inputs;
}

}  // namespace ocelli::train
