// The part of Torch that the trainer uses, which is ATen alone, and ways in and out of it. Naming
// each operator's header, in place of <torch/torch.h>, makes a file compile several times as fast.
#pragma once

#include <ATen/TensorOperators.h>
#include <ATen/core/Tensor.h>
#include <c10/core/GradMode.h>

#include <span>
#include <vector>

namespace ocelli::train {

// The first CUDA device if Torch has one, or else the CPU. Also readies the process for it.
at::Device open_device();

// A copy on `device`. On a GPU it does not wait for earlier work.
at::Tensor upload(const void* values, at::IntArrayRef shape, at::ScalarType type,
                  at::Device device);

template <typename T>
at::Tensor upload(const std::vector<T>& values, at::IntArrayRef shape, at::Device device) {
  return upload(values.data(), shape, c10::CppTypeToScalarType<T>::value, device);
}

template <typename T>
at::Tensor upload(const std::vector<T>& values, at::Device device) {
  return upload(values, {static_cast<int64_t>(values.size())}, device);
}

// The elements in the order of the tensor's dimensions.
std::vector<float> download(const at::Tensor& tensor);

// An NCHW map as [images, cells, channels], in float32.
at::Tensor by_cell(const at::Tensor& map);

}  // namespace ocelli::train
