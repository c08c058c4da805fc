#include "host/data/splits.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "host/base/file.h"

namespace ocelli::data {
namespace {

constexpr size_t kParts = 5;

using Group = std::vector<size_t>;

// Splits each group by `key_of`, and keeps the parts that have two or more members.
template <typename Key>
std::vector<Group> refine(const std::vector<Group>& groups, Key key_of) {
  std::vector<Group> refined;
  for (const Group& group : groups) {
    std::map<size_t, Group> parts;
    for (const size_t i : group) parts[key_of(i)].push_back(i);
    for (auto& [key, part] : parts) {
      if (part.size() > 1) refined.push_back(std::move(part));
    }
  }
  return refined;
}

// The samples whose pictures have the same bytes. Few pictures are read whole.
std::vector<Group> identical_pictures(const std::vector<Sample>& samples) {
  Group all;
  for (size_t i = 0; i < samples.size(); ++i) {
    if (!samples[i].image.empty()) all.push_back(i);
  }
  const auto size = [&](size_t i) { return std::filesystem::file_size(samples[i].image); };
  const auto middle = [&](size_t i) {
    std::string bytes(256, 0);
    std::ifstream(samples[i].image, std::ios::binary).seekg(size(i) / 2).read(bytes.data(), 256);
    return stable_hash(bytes);
  };
  const auto whole = [&](size_t i) {
    const std::vector<uint8_t> bytes = read_file(samples[i].image);
    return std::hash<std::string_view>{}(
        {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  };
  return refine(refine(refine({all}, size), middle), whole);
}

// Roboflow names each augmented copy of a picture NAME.rf.HASH.jpg.
std::string source_name(const Sample& sample) {
  const std::string name = sample.image.filename();
  return name.substr(0, name.find(".rf."));
}

// The training samples, in groups that must stay on one side of a split.
std::map<std::string, Group> inseparable_groups(const Dataset& dataset) {
  std::vector<std::string> keys;
  keys.reserve(dataset.samples.size());
  for (const Sample& sample : dataset.samples) {
    keys.push_back(sample.group.empty() ? source_name(sample) : sample.group);
  }
  for (const Group& copies : identical_pictures(dataset.samples)) {
    for (const size_t i : copies) {
      if (dataset.samples[i].group.empty()) keys[i] = keys[copies.front()];
    }
  }
  std::map<std::string, Group> groups;
  for (size_t i = 0; i < keys.size(); ++i) {
    const Sample& sample = dataset.samples[i];
    if (sample.split == Split::kTrain && !sample.image.empty()) groups[keys[i]].push_back(i);
  }
  return groups;
}

std::map<int32_t, int> objects_in(const Dataset& dataset, const Group& group) {
  std::map<int32_t, int> counts;
  for (const size_t i : group) {
    for (const Object& object : dataset.samples[i].objects) ++counts[object.label];
  }
  return counts;
}

}  // namespace

void find_leaks(Inspection& inspection) {
  const std::vector<Sample>& samples = inspection.dataset.samples;
  for (const Group& copies : identical_pictures(samples)) {
    const Sample& held_out =
        samples[std::ranges::max(copies, {}, [&](size_t i) { return samples[i].split; })];
    for (const size_t i : copies) {
      if (samples[i].split == held_out.split) continue;
      const bool leak = samples[i].split == Split::kTrain;
      if (leak) inspection.leaks.push_back(i);
      inspection.problems.push_back(
          {"duplicate across splits",
           fmt::format("{} ({}) is the same picture as {} ({}){}", samples[i].image.string(),
                       name_of(samples[i].split), held_out.image.string(), name_of(held_out.split),
                       leak ? "; not trained on" : "")});
    }
  }
  std::ranges::sort(inspection.leaks);
}

void hold_out(Dataset& dataset, uint32_t seed) {
  std::map<uint64_t, Group> shuffled;
  std::vector<int> in_training(dataset.labels.size());
  size_t total = 0;
  for (auto& [key, group] : inseparable_groups(dataset)) {
    for (const auto& [label, count] : objects_in(dataset, group)) in_training[label] += count;
    total += group.size();
    shuffled[stable_hash(key, seed)] = std::move(group);
  }
  if (shuffled.size() < kParts && total >= kParts) {
    // Too few sequences to hold out a whole one, so hold out the last fifth of each.
    for (const auto& [order, group] : shuffled) {
      for (size_t i = group.size() - (group.size() + kParts / 2) / kParts; i < group.size(); ++i) {
        dataset.samples[group[i]].split = Split::kVal;
      }
    }
    return;
  }
  const size_t wanted = std::max<size_t>(1, (total + kParts / 2) / kParts);
  size_t held = 0;
  for (const auto& [order, group] : shuffled) {
    const std::map<int32_t, int> counts = objects_in(dataset, group);
    const auto empties_class = [&](const auto& c) { return c.second == in_training[c.first]; };
    if (held + (held > 0) * group.size() / 2 >= wanted || group.size() > total / 2 ||
        std::ranges::any_of(counts, empties_class)) {
      continue;
    }
    for (const auto& [label, count] : counts) in_training[label] -= count;
    for (const size_t i : group) dataset.samples[i].split = Split::kVal;
    held += group.size();
  }
}

}  // namespace ocelli::data
