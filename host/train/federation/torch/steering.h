// SCAFFOLD's control variates (Karimireddy et al., 2020). What a site's gradient had of its own in
// one round is taken out of each step of the next. A site that sees only cats then learns what
// tells them from the others' dogs, and not that every animal is a cat.
#pragma once

#include <ATen/ops/zeros.h>

#include "host/train/federation/terms.h"
#include "host/train/torch/tensors.h"

namespace ocelli::federation {

class Steering {
 public:
  Steering(const Terms& terms, at::Device device)
      : first_(terms.steered()),
        own_(at::zeros({terms.parameters - first_}, device)),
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
