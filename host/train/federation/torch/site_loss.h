// The detection loss at a site that labels only some classes. Objects of the others may well be in
// its pictures, so it must not learn that they are background.
#pragma once

#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/cat.h>

#include <algorithm>
#include <cmath>

#include "host/train/federation/plan.h"
#include "host/train/torch/loss.h"
#include "host/train/torch/module.h"

namespace ocelli::federation {

class SiteLoss {
 public:
  SiteLoss(const train::Job& job, const Plan& plan, at::Device device) : job_(job), plan_(plan) {
    for (size_t i = 0; i < job.network.outputs.size(); ++i) {
      unknown_.push_back(channels(i, Teaching::kNothing, device));
      remembered_.push_back(channels(i, Teaching::kRemember, device));
    }
    if (layout_.separate_boxes && remembered_[1].defined()) {
      start_.emplace(job.network, device);
    }
  }

  at::Tensor operator()(train::Module& module, train::Mode mode, const train::Batch& batch) {
    const at::Tensor images = train::input_of(batch, module.parameters.device());
    const std::vector<at::Tensor> outputs = module.forward(images, mode);
    constexpr double kNever = -30;  // a logit
    std::vector<at::Tensor> labelled = outputs;
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (remembered_[i].defined()) labelled[i] = labelled[i].masked_fill(remembered_[i], kNever);
      // Inside a labelled box the unlabelled classes are known to be absent, so that is learnt.
      if (unknown_[i].defined()) {
        labelled[i] = labelled[i].masked_fill(unknown_[i] & background(batch, outputs[i]), kNever);
      }
    }
    const at::Tensor loss =
        train::training_of(job_.description.head).loss(labelled, batch, train::loss_options(job_));
    return start_ ? loss + forgetting(images, outputs, batch) : loss;
  }

 private:
  // A mask of the map's cells whose centre is in no labelled box.
  static at::Tensor background(const train::Batch& batch, const at::Tensor& map) {
    const int64_t rows = map.size(2), columns = map.size(3);
    const float stride = static_cast<float>(batch.width) / columns;
    const auto cell = [&](float pixel) { return std::lround(pixel / stride); };
    std::vector<float> mask(batch.size() * rows * columns, 1);
    for (int image = 0; image < batch.size(); ++image) {
      for (const Object& object : batch.objects[image]) {
        for (int64_t y = cell(object.box.y1); y < cell(object.box.y2); ++y) {
          const auto row = mask.begin() + (image * rows + y) * columns;
          std::fill(row + cell(object.box.x1), row + cell(object.box.x2), 0);
        }
      }
    }
    return train::upload(mask, {batch.size(), 1, rows, columns}, map.device()) > 0;
  }

  // A mask of the output's channels whose class gets that teaching; undefined if there are none.
  at::Tensor channels(size_t output, Teaching teaching, at::Device device) const {
    std::vector<float> mask(job_.network.layers[job_.network.outputs[output]].channels);
    for (int i = 0; i < std::ssize(mask); ++i) {
      const int label = layout_.label_of(output, i, static_cast<int>(plan_.teaching.size()));
      mask[i] = label >= 0 && plan_.teaching[label] == teaching ? 1 : 0;
    }
    if (std::ranges::max(mask) == 0) return {};
    return train::upload(mask, device).view({1, -1, 1, 1}) > 0;
  }

  // Learning without forgetting (Li and Hoiem, 2016), on those classes' scores alone.
  at::Tensor forgetting(const at::Tensor& images, const std::vector<at::Tensor>& outputs,
                        const train::Batch& batch) {
    std::vector<at::Tensor> before, terms;
    {
      const c10::AutoGradMode no_gradients(false);
      before = start_->forward(images, train::Mode::kFrozen);
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (!layout_.has_classes(i)) continue;
      terms.push_back((at::binary_cross_entropy_with_logits(outputs[i].to(at::kFloat),
                                                            before[i].to(at::kFloat).sigmoid(), {},
                                                            {}, at::Reduction::None) *
                       remembered_[i])
                          .flatten());
    }
    return at::cat(terms).sum() * (kRemembering / batch.size());
  }

  static constexpr double kRemembering = 0.05;

  const train::Job& job_;
  const Plan& plan_;
  ChannelLayout layout_ = traits_of(job_.description.head).layout;
  std::vector<at::Tensor> unknown_, remembered_;  // by output
  std::optional<train::Module> start_;
};

}  // namespace ocelli::federation
