// What each head is trained to minimise. `outputs` are a Module's, for `batch`.
#pragma once

#include <vector>

#include "host/detect/description.h"
#include "host/train/job/batch.h"
#include "host/train/torch/tensors.h"

namespace ocelli::train {

struct LossOptions {
  // Outputs of the same shapes to draw an anchor-free head towards.
  std::vector<at::Tensor> teacher;
  bool soft_f1 = false;  // for FOMO
  // A score then says that an object is there, not how well its box fits. A tiny box never fits
  // well.
  bool by_centre = false;
};

inline LossOptions loss_options(const Job& job) {
  return {.soft_f1 = job.recipe.soft_f1, .by_centre = judged_by_centre(job.description)};
}

// The loss that belongs to the description's head.
at::Tensor detection_loss(const Description& description, const std::vector<at::Tensor>& outputs,
                          const Batch& batch, const LossOptions& options = {});

// Task-aligned assignment (Feng et al., 2021), then quality focal loss (Li et al., 2020) and GIoU.
at::Tensor anchor_free_loss(const std::vector<at::Tensor>& outputs, const Batch& batch,
                            const LossOptions& options);

// Equations A.1 to A.4 of Cheng et al., with the weights of their Appendix B.
at::Tensor yolo_loss(const at::Tensor& output, std::span<const Anchor> anchors, const Batch& batch);

// Each cell is classed by the object whose centre it holds: with cross-entropy as in stock FOMO, or
// with the soft F1 loss as in Boyle et al.
at::Tensor fomo_loss(const at::Tensor& output, const Batch& batch, bool soft_f1);

}  // namespace ocelli::train
