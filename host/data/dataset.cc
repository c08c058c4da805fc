#include "host/data/dataset.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/base/hash.h"
#include "host/base/error.h"
#include "host/base/file.h"

namespace ocelli {
namespace {

std::string folded(std::string_view name) {
  std::string result;
  for (const unsigned char c : name) {
    if (c != ' ' && c != '_' && c != '-') result += static_cast<char>(std::tolower(c));
  }
  return result;
}

}  // namespace

const char* name_of(Split split) {
  return split == Split::kTrain ? "train" : split == Split::kVal ? "val" : "test";
}

std::optional<Split> split_named(std::string_view name) {
  std::string word = folded(name);
  word.erase(word.find_last_not_of("0123456789") + 1);
  if (word == "train" || word == "training") return Split::kTrain;
  if (word == "val" || word == "valid" || word == "validation") return Split::kVal;
  if (word == "test" || word == "testing") return Split::kTest;
  return std::nullopt;
}

std::optional<int32_t> find_label(std::span<const std::string> labels, std::string_view name) {
  auto found = std::ranges::find(labels, name);
  if (found == labels.end()) found = std::ranges::find(labels, folded(name), folded);
  if (found == labels.end()) return std::nullopt;
  return static_cast<int32_t>(found - labels.begin());
}

Dataset keep_classes(Dataset dataset, std::span<const std::string> names) {
  std::vector<int32_t> new_label(dataset.labels.size(), -1);
  for (size_t i = 0; i < names.size(); ++i) {
    const std::optional<int32_t> label = find_label(dataset.labels, names[i]);
    if (!label) {
      throw Error("the data set has no class '{}'; it has: {}", names[i],
                  fmt::join(dataset.labels, ", "));
    }
    if (new_label[*label] >= 0) throw Error("the class '{}' is named twice", names[i]);
    new_label[*label] = static_cast<int32_t>(i);
  }
  renumber(dataset, new_label);
  dataset.labels.assign(names.begin(), names.end());
  return dataset;
}

void renumber(Dataset& dataset, std::span<const int32_t> new_label) {
  for (Sample& sample : dataset.samples) {
    for (Object& object : sample.objects) object.label = new_label[object.label];
    std::erase_if(sample.objects, [](const Object& object) { return object.label < 0; });
  }
}

Dataset keep_split(Dataset dataset, Split split) {
  std::erase_if(dataset.samples, [&](const Sample& sample) { return sample.split != split; });
  return dataset;
}

uint64_t content_fingerprint(const Sample& sample) {
  const std::vector<uint8_t> bytes = read_file(sample.image);
  return stable_hash({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::string training_fingerprint(const Dataset& dataset) {
  uint64_t sum = 0;
  for (const Sample& sample : dataset.samples) {
    if (sample.split != Split::kTrain) continue;
    sum += stable_hash(sample.image.filename().native(),
                       uint64_t{65536} * sample.width + sample.height);
  }
  return fmt::format("{:016x}", sum);
}

// FNV-1a, and a final mix so that the high bits depend on the last letters too.
uint64_t stable_hash(std::string_view text, uint64_t seed) {
  auto hash = fnv1a<uint64_t>(text, seed);
  hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15;
  return hash ^ hash >> 29;
}

}  // namespace ocelli
