// SCAFFOLD's control variates (Karimireddy et al., 2020). Each step adds a correction to its
// gradient: the group's mean gradient in the last round minus this site's. That keeps a site that
// sees only cats from drifting towards calling every animal a cat.
#pragma once

#include <ATen/ops/zeros.h>

#include "host/train/federation/handshake.h"
#include "host/train/torch/tensors.h"

namespace ocelli::federation {

class ControlVariate {
 public:
  ControlVariate(const Handshake& handshake, at::Device device)
      : first_(handshake.first_corrected()),
        own_(at::zeros({handshake.parameters - first_}, device)),
        correction_(own_.clone()) {}

  void begin_round() { steps_ = 0; }

  void correct(const at::Tensor& gradient) {
    const at::Tensor part = gradient.slice(0, first_).nan_to_num_(0.0, 0.0, 0.0);
    own_.lerp_(part, 1.0 / ++steps_);
    part.add_(correction_);
  }

  // The mean over the round, without the correction.
  const at::Tensor& own() const { return own_; }
  void set_correction(const at::Tensor& correction) { correction_ = correction.clone(); }

 private:
  int64_t first_;
  at::Tensor own_, correction_;
  int steps_ = 0;
};

}  // namespace ocelli::federation
