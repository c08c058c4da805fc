#include "host/train/torch/module.h"

#include <ATen/ops/batch_norm.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/fake_quantize_per_tensor_affine.h>
#include <ATen/ops/hardtanh.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/upsample_nearest2d.h>

#include <algorithm>

#include "host/train/torch/cpu_pass.h"

namespace ocelli::train {
namespace {

// Rounds to 8 bits, a scale for each filter, and lets the gradient through unchanged.
at::Tensor rounded(const at::Tensor& filter) {
  const at::Tensor plain = filter.detach();
  const at::Tensor scale = plain.abs().amax({1, 2, 3}, true).clamp_min(1e-12) / 127;
  return filter + ((plain / scale).round() * scale - plain);
}

at::Tensor activate(const at::Tensor& x, Activation activation) {
  if (activation == Activation::kNone) return x;
  const auto [low, high] = bounds_of(activation);
  return activation == Activation::kRelu ? x.relu() : at::hardtanh(x, low, high);
}

bool allows_bfloat16(Mode mode) { return mode == Mode::kTraining || mode == Mode::kFrozen; }

at::Tensor per_filter(const at::Tensor& values) { return values.view({-1, 1, 1, 1}); }

}  // namespace

at::Tensor input_of(const Batch& batch, at::Device device) {
  const at::Tensor pixels =
      upload(batch.pixels, {batch.size(), batch.height, batch.width, 3}, device);
  return pixels.to(at::kFloat).div_(kMidGrey).sub_(1).permute({0, 3, 1, 2});
}

Module::Module(Network network, at::Device device) : shape_(std::move(network)), layout_(shape_) {
  std::vector<float> values(layout_.size(), 1);
  for (int i = 0; i < std::ssize(shape_.layers); ++i) {
    const Layer& layer = shape_.layers[i];
    slots_.push_back(static_cast<int>(weight_counts_.size()));
    if (!layer.has_weights()) continue;
    std::ranges::copy(layer.weights, &values[layout_.first_weight[i]]);
    std::ranges::copy(layer.bias, &values[layout_.shift(i)]);
    weight_counts_.push_back(std::ssize(layer.weights));
    channel_counts_.push_back(layer.channels);
  }
  parameters = upload(values, device).requires_grad_();
  values.assign(layout_.channels, 0);
  values.resize(2 * layout_.channels, 1 - kNormEpsilon);
  statistics = upload(values, device);
}

std::vector<at::Tensor> Module::by_layer(const at::Tensor& channels) const {
  return channels.split_with_sizes(channel_counts_);
}

std::vector<at::Tensor> Module::filters(const at::Tensor& weights) const {
  std::vector<at::Tensor> result = weights.split_with_sizes(weight_counts_);
  for (size_t i = 0; i < shape_.layers.size(); ++i) {
    const Layer& layer = shape_.layers[i];
    if (!layer.has_weights()) continue;
    at::Tensor& filter = result[slots_[i]];
    filter = filter.view({layer.channels, layer.kernel, layer.kernel, -1}).permute({0, 3, 1, 2});
  }
  return result;
}

std::pair<at::Tensor, at::Tensor> Module::folded() const {
  const auto affine = parameters.slice(0, layout_.weights).chunk(2), moments = statistics.chunk(2);
  const at::Tensor multiplier = affine[0] * (moments[1] + kNormEpsilon).rsqrt();
  return {multiplier, affine[1] - moments[0] * multiplier};
}

at::Tensor Module::apply(int index, const std::vector<at::Tensor>& values, const at::Tensor& filter,
                         const at::Tensor& bias) const {
  const Layer& layer = shape_.layers[index];
  at::Tensor x = values[layer.inputs[0]];
  const int64_t images = x.size(0), depth = x.size(1), height = x.size(2), width = x.size(3);
  // Torch pads both sides alike, which gives the same windows only if half the kernel goes first.
  int64_t padding = layer.padding;
  if (padding != layer.kernel / 2) {
    const int64_t after = layer.kernel - layer.stride - padding;
    x = at::constant_pad_nd(x, {padding, after, padding, after});
    padding = 0;
  }
  switch (layer.kind) {
    case LayerKind::kConv:
    case LayerKind::kDepthwise:
      return at::conv2d(x, filter, bias, {layer.stride, layer.stride},
                        at::IntArrayRef({padding, padding}), {1, 1},
                        layer.kind == LayerKind::kDepthwise ? depth : 1);
    case LayerKind::kAdd:
      return x + values[layer.inputs[1]];
    case LayerKind::kConcat:
      return at::cat({x, values[layer.inputs[1]]}, 1);
    case LayerKind::kSpaceToDepth:
      return x.permute({0, 2, 3, 1})
          .reshape({images, height / 2, 2, width / 2, 2, depth})
          .transpose(2, 3)
          .reshape({images, height / 2, width / 2, 4 * depth})
          .permute({0, 3, 1, 2});
    case LayerKind::kUpsample:
      return at::upsample_nearest2d(x, at::IntArrayRef({2 * height, 2 * width}), 2.0, 2.0);
    case LayerKind::kMaxPool:
      return at::max_pool2d(x, {layer.kernel, layer.kernel}, {layer.stride, layer.stride},
                            {padding, padding});
    case LayerKind::kInput:
      break;
  }
  return x;
}

void Module::run(std::vector<at::Tensor>& values, int begin, int end, Mode mode) {
  const at::ScalarType type =
      parameters.is_cuda() && allows_bfloat16(mode) ? at::kBFloat16 : at::kFloat;
  const auto parts =
      parameters.split_with_sizes({layout_.weights, layout_.channels, layout_.channels});
  const auto [all_multipliers, all_biases] = folded();
  const auto weights = filters(parts[0].to(type)), gains = by_layer(parts[1]),
             shifts = by_layer(parts[2]);
  const auto multipliers = by_layer(all_multipliers.to(type)),
             biases = by_layer(all_biases.to(type));
  const auto moments = statistics.chunk(2), means = by_layer(moments[0]),
             variances = by_layer(moments[1]);

  if (begin <= 1 && values[0].defined()) values[0] = values[0].to(type);
  for (int i = std::max(begin, 1); i < end; ++i) {
    const Layer& layer = shape_.layers[i];
    const int slot = slots_[i];
    at::Tensor x;
    if (!layer.has_weights()) {
      x = apply(i, values, {}, {});
    } else if (mode != Mode::kTraining || i < first_trained) {
      const at::Tensor filter = weights[slot] * per_filter(multipliers[slot]);
      x = apply(i, values, mode == Mode::kQuantised ? rounded(filter) : filter, biases[slot]);
    } else if (shape_.is_output(i)) {
      // A prediction has no norm: its gain stays 1, and its shift is its bias.
      x = apply(i, values, weights[slot], shifts[slot].to(type));
    } else {
      x = at::batch_norm(apply(i, values, weights[slot], {}), gains[slot], shifts[slot],
                         means[slot], variances[slot], true, kNormMomentum, kNormEpsilon, true);
    }
    x = activate(x, layer.activation);
    if (mode == Mode::kQuantised) {
      const Quantisation& q = activations[i];
      x = at::fake_quantize_per_tensor_affine(x, double{q.scale}, int64_t{q.zero_point}, -128, 127);
    }
    values[i] = i < first_trained ? x.detach() : x;
  }
}

std::vector<at::Tensor> Module::forward(const at::Tensor& images, Mode mode) {
  const cpu::Kernels* kernels = cpu::Pass::kernels_for(shape_, static_cast<int>(images.size(0)));
  if (kernels && parameters.is_cpu() && allows_bfloat16(mode)) {
    return run_cpu_pass(*kernels, shape_, parameters, statistics, images,
                        {.by_batch = mode == Mode::kTraining, .first_trained = first_trained});
  }
  std::vector<at::Tensor> values(shape_.layers.size()), outputs;
  values[0] = images;
  run(values, 1, static_cast<int>(values.size()), mode);
  outputs.reserve(shape_.outputs.size());
  for (const int output : shape_.outputs) outputs.push_back(values[output]);
  return outputs;
}

void Module::fit_norms(const at::Tensor& images, bool untrained, double share) {
  const c10::AutoGradMode no_gradients(false);
  const auto [all_multipliers, all_biases] = folded();
  const auto parts =
      parameters.detach().split_with_sizes({layout_.weights, layout_.channels, layout_.channels});
  const auto weights = filters(parts[0]), gains = by_layer(parts[1]), shifts = by_layer(parts[2]);
  const auto multipliers = by_layer(all_multipliers), biases = by_layer(all_biases);
  const auto moments = statistics.chunk(2), means = by_layer(moments[0]),
             variances = by_layer(moments[1]);

  std::vector<at::Tensor> values = {images};
  for (int i = 1; i < std::ssize(shape_.layers); ++i) {
    const Layer& layer = shape_.layers[i];
    const int slot = slots_[i];
    if (!layer.has_weights()) {
      values.push_back(activate(apply(i, values, {}, {}), layer.activation));
      continue;
    }
    if (shape_.is_output(i)) {
      values.emplace_back();
      continue;
    }
    const at::Tensor filter = weights[slot] * per_filter(multipliers[slot]);
    const at::Tensor length = filter.square().sum({1, 2, 3}).sqrt().clamp_min(1e-8);
    weights[slot].copy_(filter / per_filter(length));
    const at::Tensor sums = apply(i, values, weights[slot], {});
    const at::Tensor mean = sums.mean({0, 2, 3});
    variances[slot].lerp_((sums - mean.view({-1, 1, 1})).square_().mean({0, 2, 3}), share);
    variances[slot].add_((mean - means[slot]).square(), share * (1 - share));
    means[slot].lerp_(mean, share);
    if (!untrained || !layer.fresh) {
      gains[slot].copy_(length * (variances[slot] + kNormEpsilon).sqrt());
      shifts[slot].copy_(biases[slot] + length * means[slot]);
    }
    values.push_back(activate(at::batch_norm(sums, gains[slot], shifts[slot], means[slot],
                                             variances[slot], false, 0, kNormEpsilon, false),
                              layer.activation));
  }
}

Network Module::network() const {
  const auto [all_multipliers, all_biases] = folded();
  const std::vector<float> weights = download(parameters);
  const std::vector<float> multipliers = download(all_multipliers), biases = download(all_biases);
  Network result = shape_;
  for (size_t i = 0; i < result.layers.size(); ++i) {
    Layer& layer = result.layers[i];
    const int64_t first = layout_.first_channel[i];
    for (size_t w = 0; w < layer.weights.size(); ++w) {
      layer.weights[w] =
          weights[layout_.first_weight[i] + w] * multipliers[first + w / layer.filter_size()];
    }
    std::copy_n(biases.begin() + first, layer.bias.size(), layer.bias.begin());
  }
  return result;
}

}  // namespace ocelli::train
