#include "host/eval/training_images.h"

#include <algorithm>
#include <charconv>

#include "host/base/error.h"

namespace ocelli {
namespace {

constexpr char kKey[] = "ocelli.training_images";

// With 48 bits and a million training pictures, one other picture in 280 million is taken for one.
constexpr size_t kDigits = 12;

uint64_t short_fingerprint(const Sample& sample) {
  return content_fingerprint(sample) >> (64 - 4 * kDigits);
}

// A model from 0.1.0 knows only its training split as a whole. If the set still has that split, its
// seeded val part is what was held out. Nothing means all images.
std::optional<Split> usual_split(const Inspection& inspection, const Dataset& usable,
                                 const Graph& model) {
  const bool labelled_test = std::ranges::any_of(usable.samples, [](const Sample& sample) {
    return sample.split == Split::kTest && !sample.objects.empty();
  });
  if (labelled_test) return Split::kTest;
  const auto trained_on = model.metadata.find(kTrainedOnKey);
  const bool seen =
      trained_on != model.metadata.end() && trained_on->second == training_fingerprint(usable);
  if (inspection.own_val || seen) return Split::kVal;
  return std::nullopt;
}

}  // namespace

TrainingImages::TrainingImages(std::string_view text) {
  for (; !text.empty(); text.remove_prefix(kDigits)) {
    uint64_t fingerprint = 0;
    const char* const end = text.data() + std::min(kDigits, text.size());
    if (text.size() < kDigits || std::from_chars(text.data(), end, fingerprint, 16).ptr != end) {
      throw Error("the model's list of its training images is damaged; train it again");
    }
    fingerprints_.insert(fingerprint);
  }
}

TrainingImages TrainingImages::of(const Graph& model) {
  const auto found = model.metadata.find(kKey);
  return found == model.metadata.end() ? TrainingImages() : TrainingImages(found->second);
}

void TrainingImages::add(const Dataset& dataset) {
  for (const Sample& sample : dataset.samples) {
    if (sample.split == Split::kTrain) fingerprints_.insert(short_fingerprint(sample));
  }
}

void TrainingImages::add(const TrainingImages& other) {
  fingerprints_.insert(other.fingerprints_.begin(), other.fingerprints_.end());
}

bool TrainingImages::contains(const Sample& sample) const {
  return !fingerprints_.empty() && fingerprints_.contains(short_fingerprint(sample));
}

std::string TrainingImages::text() const {
  std::string text;
  for (const uint64_t fingerprint : fingerprints_)
    text += fmt::format("{:0{}x}", fingerprint, kDigits);
  return text;
}

void TrainingImages::store_in(Graph& model) const { model.metadata[kKey] = text(); }

std::string ScoredImages::note() const {
  if (unknown) {
    return "This model is from Ocelli 0.1.0, and does not list its training images. If any of them "
           "are among these, its scores are too high.";
  }
  if (trained > 0) {
    return fmt::format(
        "{} of these images trained the model, so its scores are too high. Without --split they "
        "are left out.",
        trained);
  }
  return left_out == 0
             ? ""
             : fmt::format("Left out {} of the images, which trained the model.", left_out);
}

ScoredImages images_to_score(const Inspection& inspection, const Graph& model,
                             const std::string& asked) {
  ScoredImages scored{usable_part(inspection), "all"};
  const std::optional<Split> split =
      asked.empty() ? usual_split(inspection, scored.dataset, model) : split_named(asked);
  if (split) {
    scored.dataset = keep_split(std::move(scored.dataset), *split);
    scored.split = name_of(*split);
  }
  std::vector<Sample>& samples = scored.dataset.samples;
  if (samples.empty())
    throw Error("the set has no {} images; choose others with --split", scored.split);

  scored.unknown = !split && asked.empty() && model.metadata.contains(kTrainedOnKey) &&
                   !model.metadata.contains(kKey);
  const TrainingImages seen = TrainingImages::of(model);
  const auto was_seen = [&](const Sample& sample) { return seen.contains(sample); };
  if (asked == "train" || asked == "all") {
    scored.trained = std::ranges::count_if(samples, was_seen);
    return scored;
  }
  scored.left_out = static_cast<int64_t>(std::erase_if(samples, was_seen));
  if (samples.empty()) {
    throw Error(
        "all {} images to score trained this model; give it others, or score them even so with "
        "--split all",
        scored.left_out);
  }
  const auto is_val = [](const Sample& sample) { return sample.split == Split::kVal; };
  if (scored.left_out > 0 && std::ranges::all_of(samples, is_val)) scored.split = "val";
  return scored;
}

}  // namespace ocelli
