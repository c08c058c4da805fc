// A Network in Torch, with a batch norm after each convolution. All parameters lie in one vector
// and all running statistics in another, so an optimiser step, a moving average, a checkpoint or an
// average between peers is a handful of operations, whatever the depth.
#pragma once

#include <vector>

#include "host/train/job/batch.h"
#include "host/train/job/network.h"
#include "host/train/job/quantise.h"
#include "host/train/torch/tensors.h"

namespace ocelli::train {

enum class Mode {
  kTraining,   // normalises by the batch and updates the statistics; in bfloat16
  kFrozen,     // normalises by the statistics; in bfloat16
  kExact,      // as kFrozen, in float32
  kQuantised,  // as kExact, with weights and activations rounded as in the int8 model
};

// A batch's pixels as every network takes them: NCHW, channels last in memory.
at::Tensor input_of(const Batch& batch, at::Device device);

class Module {
 public:
  // Computes what `network` does, but for kTraining, which needs fit_norms() first.
  Module(Network network, at::Device device);

  // Sets each norm so that kTraining on `images` computes what the layer does now, and gives all
  // filters unit length, so that one learning rate suits them all. If the network is `untrained`,
  // its fresh layers get plain norms instead. Further batches refine the statistics, each by its
  // `share` of the images so far.
  void fit_norms(const at::Tensor& images, bool untrained, double share = 1);

  // NCHW maps, in the order of the network's outputs. On a CPU, it is several times faster if the
  // number of images is a multiple of 4, and fastest at a multiple of 16.
  std::vector<at::Tensor> forward(const at::Tensor& images, Mode mode);

  // Computes layers `begin` to `end - 1` into `values`, which has a place for each layer and holds
  // their inputs. The image is value 0. It uses only Torch's own operators.
  void run(std::vector<at::Tensor>& values, int begin, int end, Mode mode);

  // With the present weights and the norms folded in.
  Network network() const;

  // The network's layers and sizes. Its weights are those that the module started with.
  const Network& shape() const { return shape_; }

  // How many of the first parameters are weights of the layers before `first_trained`.
  int64_t frozen_weights() const { return layout_.first_weight[first_trained]; }

  at::Tensor parameters;                  // as ParameterLayout orders them; a leaf with a gradient
  at::Tensor statistics;                  // each channel's mean, then each channel's variance
  std::vector<Quantisation> activations;  // for kQuantised, one for each layer
  int first_trained = 0;  // layers before this one get no gradient, and keep their statistics

 private:
  // What each channel's sum is multiplied by, and what is then added, when the norms are folded.
  std::pair<at::Tensor, at::Tensor> folded() const;
  std::vector<at::Tensor> by_layer(const at::Tensor& channels) const;
  std::vector<at::Tensor> filters(const at::Tensor& weights) const;
  at::Tensor apply(int index, const std::vector<at::Tensor>& values, const at::Tensor& filter,
                   const at::Tensor& bias) const;

  Network shape_;
  ParameterLayout layout_;
  std::vector<int64_t> weight_counts_, channel_counts_;  // of the layers with weights
  std::vector<int> slots_;                               // each layer's place among those
};

}  // namespace ocelli::train
