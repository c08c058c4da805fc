#include "host/detect/import.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/vision/tiling.h"
#include "host/base/error.h"
#include "host/detect/attach.h"

namespace ocelli {
namespace {

struct Convention {
  const char* name;
  Preprocessing preprocessing;
};

constexpr float kLevel = 1.0F / 255;
constexpr Convention kConventions[] = {
    {"unit", {}},
    {"signed", {.mean = {0.5F, 0.5F, 0.5F}, .deviation = {0.5F, 0.5F, 0.5F}}},
    {"bytes", {.deviation = {kLevel, kLevel, kLevel}}},
    {"imagenet", {.mean = {0.485F, 0.456F, 0.406F}, .deviation = {0.229F, 0.224F, 0.225F}}}};

// In cells of a 5x5 grid: those of the published MCUNet-YOLOv2 VOC detector.
constexpr Anchor kMcuNetAnchors[] = {{0.2766F, 0.6473F},
                                     {0.8555F, 1.7729F},
                                     {1.3401F, 3.0701F},
                                     {2.1150F, 4.1491F},
                                     {4.0988F, 4.2859F}};

// Whether the input's quantisation spans the values that black and white become.
bool spans(const nn::TensorInfo& input, const Preprocessing& convention) {
  float black = 0, white = 0;
  for (int c = 0; c < 3; ++c) {
    black = std::min(black, -convention.mean[c] / convention.deviation[c]);
    white = std::max(white, (1 - convention.mean[c]) / convention.deviation[c]);
  }
  const float lowest =
      input.scale * ((input.type == ElementType::kInt8 ? -128 : 0) - input.zero_point);
  const float tolerance = 0.03F * (white - black);
  return std::abs(lowest - black) < tolerance &&
         std::abs(lowest + 255 * input.scale - white) < tolerance;
}

void spread(const std::vector<float>& values, const char* what, float (&channels)[3]) {
  if (values.size() != 1 && values.size() != 3) throw Error("give 1 or 3 values for --{}", what);
  for (size_t c = 0; c < 3; ++c) channels[c] = values[c % values.size()];
}

Preprocessing normalisation(const nn::TensorInfo& input, const ImportOptions& options) {
  if (!options.mean.empty() || !options.deviation.empty()) {
    Preprocessing given;
    spread(options.mean, "mean", given.mean);
    spread(options.deviation, "deviation", given.deviation);
    return given;
  }
  for (const auto& [name, preprocessing] : kConventions) {
    if (options.pixels.empty() ? spans(input, preprocessing) : options.pixels == name) {
      return preprocessing;
    }
  }
  throw Error(
      "the input does not show how pixels were scaled in training: give --pixels unit, signed, "
      "bytes or imagenet, or else --mean and --deviation");
}

std::vector<Anchor> anchors_for(const Graph& model, HeadKind head, const ImportOptions& options) {
  const std::vector<float>& values = options.anchors;
  const AnchorUnit unit = traits_of(head).anchors;
  if (unit == AnchorUnit::kNone) {
    if (!values.empty()) throw Error("only YOLO heads have anchors");
    return {};
  }
  if (values.empty() && head == HeadKind::kYoloV2 &&
      model.tensors[model.outputs[0]].shape == std::vector{1, 5, 5, 125}) {
    return {std::begin(kMcuNetAnchors), std::end(kMcuNetAnchors)};
  }
  if (values.empty() || values.size() % 2 != 0) {
    throw Error("give the anchors as --anchors WIDTH,HEIGHT,WIDTH,HEIGHT... in {}",
                unit == AnchorUnit::kCells ? "cells" : "input pixels");
  }
  std::vector<Anchor> anchors;
  for (size_t i = 0; i < values.size(); i += 2) anchors.push_back({values[i], values[i + 1]});
  return anchors;
}

}  // namespace

Description describe(const Graph& model, const ImportOptions& options) {
  const nn::TensorInfo input = image_info(model.tensors.at(model.inputs.at(0)));
  Description description;
  description.head = head_named(options.head);
  description.labels = options.labels;
  const bool fomo = !measures_size(description.head);
  // Edge Impulse and OpenMV list FOMO's background among the labels.
  const size_t channels = image_info(model.tensors.at(model.outputs.at(0))).channels;
  if (fomo && options.labels.size() == channels && options.labels[0] == "background") {
    description.labels.erase(description.labels.begin());
  }
  description.anchors = anchors_for(model, description.head, options);
  description.preprocessing = normalisation(input, options);
  description.preprocessing.fit = options.letterbox ? Fit::kLetterbox : Fit::kStretch;
  description.score_threshold =
      options.score_threshold.value_or(fomo ? 0.5F : description.score_threshold);
  description.nms_iou = options.nms_iou.value_or(description.nms_iou);
  if (options.target_nba) {
    if (!(*options.target_nba > 0)) throw Error("the target NBA must be positive");
    TilingPrior& prior = description.tiling;
    prior.target_size = target_size_for_nba(*options.target_nba, input.width, input.height);
    prior.object_size = options.object_size.value_or(prior.target_size);
  }
  return description;
}

std::string summary_of(const Description& description) {
  const Preprocessing& input = description.preprocessing;
  std::string text = fmt::format(
      "{} head, {} labels, {}, mean {:.3g}, deviation {:.3g}, score threshold {}",
      traits_of(description.head).name, description.labels.size(),
      input.fit == Fit::kLetterbox ? "letterboxed" : "stretched", fmt::join(input.mean, ","),
      fmt::join(input.deviation, ","), description.score_threshold);
  if (!description.anchors.empty()) text += ", anchors";
  for (const Anchor& anchor : description.anchors)
    text += fmt::format(" {},{}", anchor.width, anchor.height);
  if (description.tiling.enabled()) {
    text += fmt::format(", tiles for objects of {:.3g} pixels", description.tiling.object_size);
  }
  return text;
}

}  // namespace ocelli
