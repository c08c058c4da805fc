// A cpu::Pass as one operator of Torch's autograd.
#pragma once

#include <vector>

#include "host/train/cpu/pass.h"
#include "host/train/torch/tensors.h"

namespace ocelli::train {

// NCHW maps, in the order of the network's outputs. Only `parameters` gets a gradient.
std::vector<at::Tensor> run_cpu_pass(const cpu::Kernels& kernels, const Network& network,
                                     const at::Tensor& parameters, const at::Tensor& statistics,
                                     const at::Tensor& images, cpu::Pass::Options options);

}  // namespace ocelli::train
