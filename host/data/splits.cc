#include "host/data/splits.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <numeric>

#include "host/data/sequences.h"

namespace ocelli::data {
namespace {

constexpr size_t kParts = 5;              // one part is held out
constexpr size_t kLongSequenceParts = 3;  // a sequence above a third of the set is cut by time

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
  const auto whole = [&](size_t i) { return content_fingerprint(samples[i]); };
  return refine(refine(refine({all}, size), middle), whole);
}

// Union-find over the samples' indices. A set is known by its lowest.
class DisjointSets {
 public:
  explicit DisjointSets(size_t size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  size_t find(size_t i) {
    while (parents_[i] != i) i = parents_[i] = parents_[parents_[i]];
    return i;
  }

  void join(const Group& group) {
    for (const size_t i : group) {
      const size_t a = find(i), b = find(group.front());
      parents_[std::max(a, b)] = std::min(a, b);
    }
  }

  std::map<size_t, Group> sets_of(const Group& indices) {
    std::map<size_t, Group> sets;
    for (const size_t i : indices) sets[find(i)].push_back(i);
    return sets;
  }

 private:
  std::vector<size_t> parents_;
};

// Moves training samples to val, and sees that training keeps half of them and some of each class.
class Holder {
 public:
  Holder(Dataset& dataset, const Group& training)
      : dataset_(dataset), total_(training.size()), in_training_(objects_in(training)) {}

  bool try_to_hold(const Group& group) {
    if (group.size() > total_ / 2 || dataset_.samples[group.front()].split == Split::kVal)
      return false;
    const std::map<int32_t, int> counts = objects_in(group);
    const auto empties_class = [&](const auto& c) { return c.second == in_training_[c.first]; };
    if (std::ranges::any_of(counts, empties_class)) return false;
    for (const auto& [label, count] : counts) in_training_[label] -= count;
    for (const size_t i : group) dataset_.samples[i].split = Split::kVal;
    return true;
  }

 private:
  std::map<int32_t, int> objects_in(const Group& group) const {
    std::map<int32_t, int> counts;
    for (const size_t i : group) {
      for (const Object& object : dataset_.samples[i].objects) ++counts[object.label];
    }
    return counts;
  }

  Dataset& dataset_;
  size_t total_;
  std::map<int32_t, int> in_training_;
};

size_t share_of(size_t count) { return (count + kParts / 2) / kParts; }

// Holds out whole groups in their order until a fifth of their samples is, and returns how many.
size_t hold_whole(const std::map<uint64_t, Group>& groups, Holder& holder) {
  size_t total = 0, held = 0;
  for (const auto& [order, group] : groups) total += group.size();
  const size_t wanted = std::max<size_t>(1, share_of(total));
  for (const auto& [order, group] : groups) {
    const bool nearer = held + (held > 0) * group.size() / 2 < wanted;
    if (nearer && holder.try_to_hold(group)) held += group.size();
  }
  return held;
}

// Pictures with the same bytes, and Roboflow's versions of one picture.
DisjointSets copies_among(const std::vector<Sample>& samples, const Group& training) {
  DisjointSets copies(samples.size());
  for (const Group& group : identical_pictures(samples)) copies.join(group);
  std::map<std::string, Group> versions;
  for (const size_t i : training) {
    const std::string name = source_name(samples[i]);
    if (name != samples[i].image.filename()) versions[name].push_back(i);
  }
  for (const auto& [name, group] : versions) copies.join(group);
  return copies;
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
  const std::vector<Sample>& samples = dataset.samples;
  Group training;
  for (size_t i = 0; i < samples.size(); ++i) {
    if (samples[i].split == Split::kTrain && !samples[i].image.empty()) training.push_back(i);
  }
  // A family is what must stay together: a picture or a sequence, with all its copies.
  DisjointSets copies = copies_among(samples, training), related = copies;
  const std::map<std::string, Group> sequences = sequences_in(samples, training);
  std::map<size_t, std::string> sequence_names;  // by family
  for (const auto& [name, frames] : sequences) related.join(frames);
  for (const auto& [name, frames] : sequences)
    sequence_names.emplace(related.find(frames[0]), name);
  const std::map<size_t, Group> families = related.sets_of(training);

  const auto is_too_long_to_spare = [&](size_t family) {
    return sequence_names.contains(family) && training.size() >= kParts &&
           (families.size() < kParts ||
            families.at(family).size() > training.size() / kLongSequenceParts);
  };
  std::map<uint64_t, Group> shuffled;
  for (const auto& [family, members] : families) {
    if (is_too_long_to_spare(family)) continue;
    const auto name = sequence_names.find(family);
    Group& group = shuffled[stable_hash(
        name == sequence_names.end() ? source_name(samples[members[0]]) : name->second, seed)];
    group.insert(group.end(), members.begin(), members.end());
  }
  Holder holder(dataset, training);
  const bool held_whole = hold_whole(shuffled, holder) > 0;

  std::map<size_t, Group> untried = copies.sets_of(training);
  for (const auto& [name, frames] : sequences) {
    if (held_whole && !is_too_long_to_spare(related.find(frames[0]))) continue;
    for (const size_t i : std::span(frames).last(share_of(frames.size()))) {
      if (const auto set = untried.extract(copies.find(i))) holder.try_to_hold(set.mapped());
    }
  }
}

}  // namespace ocelli::data
