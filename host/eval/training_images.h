// Which pictures trained a model, and so which are fair to score it on. Pictures are known by their
// bytes, so their names, their order and the set around them do not matter.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "host/data/load.h"
#include "host/toolchain/model/graph.h"

namespace ocelli {

class TrainingImages {
 public:
  TrainingImages() = default;
  // From text(). Throws Error if it is malformed.
  explicit TrainingImages(std::string_view text);
  // Empty for a model that does not say.
  static TrainingImages of(const Graph& model);

  // Adds the set's train split.
  void add(const Dataset& dataset);
  void add(const TrainingImages& other);
  bool contains(const Sample& sample) const;

  // Twelve hexadecimal digits for each picture.
  std::string text() const;
  void store_in(Graph& model) const;

 private:
  std::set<uint64_t> fingerprints_;
};

struct ScoredImages {
  Dataset dataset;
  std::string split;     // "train", "val", "test" or "all"
  int64_t left_out = 0;  // of that split, because they trained the model
  int64_t trained = 0;   // that trained the model and are scored, because the user asked
  bool unknown = false;  // the model is from 0.1.0, which kept no list

  // A sentence on those three, or nothing.
  std::string note() const;
};

// The `asked` split, or if that is empty the set's own test or val, or else all of it. Pictures
// that trained the model are left out, unless "train" or "all" is asked for. Throws Error if none
// remain.
ScoredImages images_to_score(const Inspection& inspection, const Graph& model,
                             const std::string& asked);

}  // namespace ocelli
