#include "host/studies/occlusion/torch/alignment.h"

#include <ATen/ops/eye.h>
#include <ATen/ops/linalg_eigh.h>

namespace ocelli::occlusion::features {

using namespace train;

Compressor::Compressor(const at::Tensor& maps, int64_t channels)
    : mean_(maps.flatten(0, 1).mean(0)) {
  const at::Tensor cells = (maps - mean_).flatten(0, 1);
  // Eigenvalues rise, so the last vectors are the principal ones.
  basis_ = std::get<1>(at::linalg_eigh(cells.t().mm(cells))).slice(1, -channels);
  step_ = cells.mm(basis_).abs().amax(0).clamp_min(1e-6) / 127;
}

at::Tensor Compressor::operator()(const at::Tensor& maps) const {
  return ((maps - mean_).matmul(basis_) / step_).round().clamp(-127, 127) * step_;
}

at::Tensor cell_correspondence(const at::Tensor& own, const at::Tensor& peer) {
  constexpr double kRidge = 0.1;  // of a cell's mean energy
  const auto by_cells = [](const at::Tensor& maps) {
    return (maps - maps.mean(0)).transpose(0, 1).flatten(1);
  };
  const at::Tensor to = by_cells(own), from = by_cells(peer), energy = from.mm(from.t());
  const at::Tensor ridge =
      at::eye(energy.size(0), energy.options()) * (energy.diagonal().mean() * kRidge + 1e-6);
  return to.mm(from.t()).mm((energy + ridge).inverse());
}

}  // namespace ocelli::occlusion::features
