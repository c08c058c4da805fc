// Makes a peer's feature map small, and lines it up with the view's own. Both steps are linear, are
// fitted in closed form and need no labels. Maps are [images, cells, channels].
#pragma once

#include <cstdint>

#include "host/train/torch/tensors.h"

namespace ocelli::occlusion::features {

// Projects each cell on the principal components of the maps that it was fitted to.
class Compressor {
 public:
  Compressor(const at::Tensor& maps, int64_t channels);

  // Rounded to 8 bits, as they would travel.
  at::Tensor operator()(const at::Tensor& maps) const;

 private:
  at::Tensor mean_, basis_, step_;
};

// The [cells, cells] matrix that best turns `peer`'s cells into `own`'s, over the same moments. It
// follows what changes in both views at once, so a fixed background has no say.
at::Tensor cell_correspondence(const at::Tensor& own, const at::Tensor& peer);

}  // namespace ocelli::occlusion::features
