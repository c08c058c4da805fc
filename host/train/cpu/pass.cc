#include "host/train/cpu/pass.h"

#include <algorithm>
#include <cmath>

namespace ocelli::train::cpu {
namespace {

// The rows of a node's table.
enum Figure { kCentre, kGain, kShift, kSlope, kOffset, kMean, kInverseDeviation, kFigures };

int thread_count() {
  int count = 0;
#pragma omp parallel reduction(+ : count)
  ++count;
  return count;
}

template <typename Work>
void in_parts(int parts, Work work) {
#pragma omp parallel for
  for (int i = 0; i < parts; ++i) {
    Part part(i, parts);
    work(part);
  }
}

}  // namespace

// Calls visit(index in NHWC, index in the map).
template <typename Visit>
void Pass::for_each_value(const Map& map, Visit visit) const {
  const int64_t lanes = kernels_.lanes, area = map.height * map.width, channels = map.channels;
  const int64_t plane = map.pixels * lanes;
  for (int64_t group = 0; group < map.groups; ++group) {
    for (int64_t pixel = 0; pixel < area; ++pixel) {
      for (int64_t c = 0; c < channels; ++c) {
        const int64_t dense = (group * lanes * area + pixel) * channels + c,
                      own = c * plane + (group * area + pixel) * lanes;
        for (int64_t lane = 0; lane < lanes; ++lane)
          visit(dense + lane * area * channels, own + lane);
      }
    }
  }
}

const Kernels* Pass::kernels_for(const Network& network, int images) {
  for (const Layer& layer : network.layers) {
    if (layer.kind == LayerKind::kDepthwise && layer.stride > 2) return nullptr;
  }

  for (const Kernels* kernels : supported_kernels()) {
    if (images % kernels->lanes == 0) return kernels;
  }
  return nullptr;
}

Pass::Pass(const Kernels& kernels, const Network& network, const float* parameters,
           float* statistics, const Input& input, const Options& options)
    : kernels_(kernels), parameters_(parameters), layout_(network), parts_(thread_count()) {
  add_stages(network, input, options);

  const Map& image = stages_[0].map;
  start(stages_[0]);
  const auto pixels = allocate<float>(image.channels * image.pixels * kernels_.lanes);
  for_each_value(image, [&](int64_t dense, int64_t own) { pixels[own] = input.pixels[dense]; });
  kernels_.write(image, pixels.get());

  for (Stage& stage : std::span(stages_).subspan(1)) {
    start(stage);
    if (stage.layer) {
      std::copy_n(statistics + layout_.first_channel[stage.layer], stage.map.channels,
                  stage.table.begin());
    }
    in_parts(parts_, [&](Part& part) { kernels_.forward(stage.step, part); });
    if (stage.layer) fit_norm(stage, statistics);
    stage.sums.reset();
    // What is freed at once is used again while it is still in the cache.
    for (const int index : stage.inputs) {
      Stage& source = stages_[index];
      if (!stage.learns && !source.wants_gradient && --source.readers == 0) source.z.reset();
    }
  }
}

void Pass::add_stages(const Network& network, const Input& input, const Options& options) {
  stages_.reserve(2 * network.layers.size());  // steps point at maps
  Map& image = add_stage({}, {}, network.layers[0].channels, Activation::kNone).map;
  image.groups = input.images / kernels_.lanes;
  image.height = input.height;
  image.width = input.width;

  std::vector<int> stage_of = {0};
  for (int i = 1; i < std::ssize(network.layers); ++i) {
    const Layer& layer = network.layers[i];
    std::vector<int> inputs = layer.inputs;
    for (int& source : inputs) source = stage_of[source];
    Step step{layer.kind, layer.kernel, layer.stride, layer.padding};
    if (layer.kind == LayerKind::kSpaceToDepth) step = {layer.kind, 2, 2};
    if (layer.kind == LayerKind::kConv && layer.kernel * layer.stride > 1) {
      step.kind = LayerKind::kSpaceToDepth;
      add_stage(step, inputs, layer.filter_size(), Activation::kNone);
      inputs = {static_cast<int>(stages_.size()) - 1};
      step = {LayerKind::kConv};
    }
    stage_of.push_back(static_cast<int>(stages_.size()));
    Stage& stage = add_stage(step, inputs, layer.channels, layer.activation);
    if (!layer.has_weights()) continue;
    stage.layer = i;
    stage.step.weights = parameters_ + layout_.first_weight[i];
    stage.learns = stage.wants_gradient = i >= options.first_trained;
    stage.by_batch = options.by_batch && stage.learns && !network.is_output(i);
  }
  for (const int output : network.outputs) {
    outputs_.push_back(stage_of[output]);
    ++stages_[outputs_.back()].readers;
  }
}

Pass::Stage& Pass::add_stage(const Step& step, std::vector<int> inputs, int channels,
                             Activation activation) {
  Stage& stage = stages_.emplace_back();
  stage.step = step;
  stage.step.output = &stage.map;
  stage.inputs = std::move(inputs);
  Map& map = stage.map;
  map.channels = channels;
  std::tie(map.low, map.high) = bounds_of(activation);
  for (size_t i = 0; i < stage.inputs.size(); ++i) {
    Stage& source = stages_[stage.inputs[i]];
    ++source.readers;
    stage.wants_gradient |= source.wants_gradient;
    stage.step.inputs[i] = &source.map;
    const int enlargement = step.kind == LayerKind::kUpsample ? 2 : 1;
    map.groups = source.map.groups;
    map.height = source.map.height * enlargement / step.stride;
    map.width = source.map.width * enlargement / step.stride;
  }
  return stage;
}

void Pass::start(Stage& stage) {
  Map& map = stage.map;
  map.pixels = int64_t{map.groups} * map.height * map.width;
  stage.z = allocate<uint16_t>(map.channels * map.pixels * kernels_.lanes);
  map.z = stage.z.get();
  stage.table.resize(kFigures * map.channels);
  const auto row = [&](Figure figure) { return &stage.table[figure * map.channels]; };
  std::fill_n(row(kGain), map.channels, 1);
  map.centre = row(kCentre);
  map.gain = row(kGain);
  map.shift = row(kShift);
  map.slope = row(kSlope);
  map.offset = row(kOffset);
  clear_sums(stage);
}

void Pass::clear_sums(Stage& stage) const {
  const size_t count = size_t{2} * parts_ * stage.map.channels * kernels_.lanes;
  stage.sums = allocate<float>(count);
  stage.map.sums = stage.sums.get();
  std::fill_n(stage.map.sums, count, 0);
}

std::pair<double, double> Pass::sums_of(const Stage& stage, int channel) const {
  const int lanes = kernels_.lanes;
  double first = 0, second = 0;
  for (int part = 0; part < parts_; ++part) {
    const float* sums = &stage.sums[(part * stage.map.channels + channel) * 2 * lanes];
    for (int i = 0; i < lanes; ++i) {
      first += sums[i];
      second += sums[lanes + i];
    }
  }
  return {first, second};
}

// z is centred on the running mean, so that bfloat16 spends its few digits on what varies.
void Pass::fit_norm(Stage& stage, float* statistics) const {
  const int channels = stage.map.channels;
  const auto count = static_cast<double>(stage.map.pixels * kernels_.lanes);
  float* const means = statistics + layout_.first_channel[stage.layer];
  float* const variances = means + layout_.channels;
  for (int c = 0; c < channels; ++c) {
    const auto figure = [&](Figure row) -> float& { return stage.table[row * channels + c]; };
    double variance = variances[c];
    if (stage.by_batch) {
      const auto [sum, squares] = sums_of(stage, c);
      const double mean = figure(kMean) = sum / count;
      variance = std::max(squares / count - mean * mean, 0.0);
      means[c] += kNormMomentum * mean;
      variances[c] += kNormMomentum * (variance * count / (count - 1) - variances[c]);
    }
    figure(kInverseDeviation) = 1 / std::sqrt(variance + kNormEpsilon);
    figure(kGain) = parameters_[layout_.gain(stage.layer) + c] * figure(kInverseDeviation);
    figure(kShift) = parameters_[layout_.shift(stage.layer) + c] - figure(kGain) * figure(kMean);
  }
}

void Pass::read_output(int output, float* values) const {
  const Map& map = output_shape(output);
  const auto results = allocate<float>(map.channels * map.pixels * kernels_.lanes);
  kernels_.read(map, results.get());
  for_each_value(map, [&](int64_t dense, int64_t own) { values[dense] = results[own]; });
}

void Pass::open_gradient(Stage& stage) const {
  stage.map.has_g = stage.g != nullptr;
  if (stage.g || !stage.wants_gradient) return;
  stage.g = allocate<uint16_t>(stage.map.channels * stage.map.pixels * kernels_.lanes);
  stage.map.g = stage.g.get();
  clear_sums(stage);
}

void Pass::norm_backward(Stage& stage, float* gradient) const {
  const int channels = stage.map.channels;
  const auto count = static_cast<double>(stage.map.pixels * kernels_.lanes);
  for (int c = 0; c < channels; ++c) {
    const auto figure = [&](Figure row) -> float& { return stage.table[row * channels + c]; };
    const auto [by_shift, products] = sums_of(stage, c);
    const double by_gain = (products - figure(kMean) * by_shift) * figure(kInverseDeviation);
    gradient[layout_.gain(stage.layer) + c] += by_gain;
    gradient[layout_.shift(stage.layer) + c] += by_shift;
    if (!stage.by_batch) continue;
    figure(kSlope) = -figure(kGain) * by_gain * figure(kInverseDeviation) / count;
    figure(kOffset) = -figure(kGain) * by_shift / count - figure(kSlope) * figure(kMean);
  }
}

void Pass::backward(std::span<const float* const> output_gradients, float* gradient) {
  for (size_t i = 0; i < outputs_.size(); ++i) {
    Stage& stage = stages_[outputs_[i]];
    open_gradient(stage);
    if (!stage.g) continue;
    const auto values = allocate<float>(stage.map.channels * stage.map.pixels * kernels_.lanes);
    for_each_value(stage.map,
                   [&](int64_t dense, int64_t own) { values[own] = output_gradients[i][dense]; });
    kernels_.write_gradient(stage.map, values.get());
  }

  for (; stages_.size() > 1; stages_.pop_back()) {
    Stage& stage = stages_.back();
    if (!stage.g) continue;
    if (stage.learns) norm_backward(stage, gradient);
    // Each part but the first has its own copy of the weights' gradient.
    const int64_t weights = stage.learns ? layout_.weight_count(stage.layer) : 0;
    float* const total = gradient + layout_.first_weight[stage.layer];
    std::vector<float> copies((parts_ - 1) * weights);
    for (int i = 0; i < std::ssize(stage.inputs); ++i) {
      Stage& source = stages_[stage.inputs[i]];
      open_gradient(source);
      if (!stage.learns && !source.g) continue;
      in_parts(parts_, [&](Part& part) {
        float* const own = part.index == 0 ? total : copies.data() + (part.index - 1) * weights;
        kernels_.backward(stage.step, i, own, part);
      });
    }
    for (int part = 1; part < parts_; ++part) {
      for (int64_t i = 0; i < weights; ++i) total[i] += copies[(part - 1) * weights + i];
    }
  }
}

}  // namespace ocelli::train::cpu
