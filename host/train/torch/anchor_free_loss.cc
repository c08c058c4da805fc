#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/softplus.h>
#include <ATen/ops/zeros_like.h>

#include <algorithm>

#include "host/train/torch/loss.h"

namespace ocelli::train {
namespace {

constexpr int64_t kCellsPerObject = 8;
constexpr double kBoxWeight = 2;
constexpr double kTiny = 1e-9;

// Corners, each with x and y in the last dimension.
struct Boxes {
  at::Tensor low, high;

  Boxes unsqueeze(int dimension) const {
    return {low.unsqueeze(dimension), high.unsqueeze(dimension)};
  }
};

at::Tensor area(const at::Tensor& size) { return size.select(-1, 0) * size.select(-1, 1); }

// The intersection over the union, and the union.
std::pair<at::Tensor, at::Tensor> overlap(const Boxes& a, const Boxes& b) {
  const at::Tensor both = area((a.high.minimum(b.high) - a.low.maximum(b.low)).clamp_min(0));
  const at::Tensor either = area(a.high - a.low) + area(b.high - b.low) - both + kTiny;
  return {both / either, either};
}

at::Tensor giou_loss(const Boxes& a, const Boxes& b) {
  const auto [iou, either] = overlap(a, b);
  const at::Tensor hull = area(a.high.maximum(b.high) - a.low.minimum(b.low)) + kTiny;
  return 2 - iou - either / hull;
}

at::Tensor quality_focal_loss(const at::Tensor& logits, const at::Tensor& quality) {
  return at::binary_cross_entropy_with_logits(logits, quality, {}, {}, at::Reduction::None) *
         (logits.sigmoid() - quality).square();
}

// The cells of all levels in one row.
struct Cells {
  Cells(const std::vector<at::Tensor>& outputs, int width) {
    std::vector<float> values;
    for (size_t i = 0; i < outputs.size(); i += 2) {
      const int64_t rows = outputs[i].size(2), columns = outputs[i].size(3);
      const auto stride = static_cast<float>(width) / columns;
      finest = std::min(finest, stride);
      for (int y = 0; y < rows; ++y) {
        for (int x = 0; x < columns; ++x) {
          values.insert(values.end(), {(x + 0.5F) * stride, (y + 0.5F) * stride, stride});
        }
      }
    }
    const at::Tensor table = upload(values, outputs[0].device()).view({-1, 3});
    centres = table.slice(1, 0, 2);
    strides = table.slice(1, 2);
  }

  at::Tensor centres, strides;
  float finest = 1e9F;
};

struct Prediction {
  Prediction(const std::vector<at::Tensor>& outputs, const Cells& cells) {
    std::vector<at::Tensor> maps[2];
    for (size_t i = 0; i < outputs.size(); ++i) maps[i % 2].push_back(by_cell(outputs[i]));
    const auto distances = (at::softplus(at::cat(maps[0], 1)) * cells.strides).chunk(2, -1);
    boxes = {cells.centres - distances[0], cells.centres + distances[1]};
    logits = at::cat(maps[1], 1);
  }

  Boxes boxes;        // [images, cells, 2]
  at::Tensor logits;  // [images, cells, classes]
};

// [images, objects], padded to the most that any image has.
struct Truth {
  Truth(const Batch& batch, at::Device device) {
    int64_t most = 1;
    for (const auto& objects : batch.objects) most = std::max<int64_t>(most, std::ssize(objects));
    constexpr int kColumns = 7;
    std::vector<float> values;
    for (const auto& objects : batch.objects) {
      for (const Object& o : objects) {
        values.insert(values.end(),
                      {o.box.x1, o.box.y1, o.box.x2, o.box.y2, static_cast<float>(o.label),
                       o.difficult ? 0.0F : 1.0F, o.difficult ? 1.0F : 0.0F});
      }
      values.resize(values.size() + (most - objects.size()) * kColumns);
    }
    const at::Tensor table = upload(values, {batch.size(), most, kColumns}, device);
    boxes = {table.slice(2, 0, 2), table.slice(2, 2, 4)};
    labels = table.select(2, 4).to(at::kLong);
    wanted = table.slice(2, 5, 6);
    ignored = table.slice(2, 6, 7);
  }

  Boxes boxes;
  at::Tensor labels, wanted, ignored;
};

// What each cell should predict. All are [images, cells, ...].
struct Targets {
  Boxes boxes;
  at::Tensor quality;  // how well its object is found; 0 for background
  at::Tensor scores;   // the quality, in its object's class
  at::Tensor counts;   // 0 where nothing is to be learnt
};

Targets assign(const Prediction& prediction, const Truth& truth, const Cells& cells,
               bool by_centre) {
  const c10::AutoGradMode no_gradients(false);
  // From here, tensors are [images, objects, cells]. Even the smallest object reaches some cell.
  const Boxes objects = truth.boxes.unsqueeze(2);
  const at::Tensor reach = ((objects.high - objects.low) / 2).clamp_min(0.75 * cells.finest);
  const at::Tensor inside =
      area(((cells.centres - (objects.low + objects.high) / 2).abs() < reach).to(at::kFloat));
  const at::Tensor iou = overlap(objects, prediction.boxes.unsqueeze(1)).first;
  const at::Tensor score = prediction.logits.sigmoid().transpose(1, 2).gather(
      1, truth.labels.unsqueeze(2).expand(iou.sizes()));

  const at::Tensor candidate = inside * truth.wanted;
  const at::Tensor alignment = (score.sqrt() * iou.pow(6) + 1e-20) * candidate;
  const at::Tensor best = std::get<1>(alignment.topk(std::min(kCellsPerObject, iou.size(2)), 2));
  at::Tensor chosen = at::zeros_like(iou).scatter_(2, best, 1) * candidate;
  // A cell that several objects chose goes to the one that it fits best.
  const at::Tensor owner = ((iou + 1) * chosen).argmax(1, true);
  chosen = at::zeros_like(iou).scatter_(1, owner, 1) * chosen;

  const at::Tensor aligned = alignment * chosen;
  at::Tensor quality = aligned / (aligned.amax(2, true) + 1e-30);
  if (!by_centre) quality *= (iou * chosen).amax(2, true);
  quality = quality.sum(1);
  const at::Tensor index = owner.squeeze(1), corner = index.unsqueeze(2).expand({-1, -1, 2});
  return {{truth.boxes.low.gather(1, corner), truth.boxes.high.gather(1, corner)},
          quality,
          at::zeros_like(prediction.logits)
              .scatter_(2, truth.labels.gather(1, index).unsqueeze(2), quality.unsqueeze(2)),
          (1 - (inside * truth.ignored).amax(1)).maximum(chosen.amax(1))};
}

}  // namespace

at::Tensor anchor_free_loss(const std::vector<at::Tensor>& outputs, const Batch& batch,
                            const LossOptions& options) {
  const Cells cells(outputs, batch.width);
  const Prediction prediction(outputs, cells);
  const Targets targets =
      assign(prediction, Truth(batch, outputs[0].device()), cells, options.by_centre);
  const at::Tensor total = targets.quality.sum().clamp_min(1);
  const at::Tensor by_labels =
      quality_focal_loss(prediction.logits, targets.scores).sum(2) * targets.counts +
      kBoxWeight * giou_loss(prediction.boxes, targets.boxes) * targets.quality;
  if (options.teacher.empty()) return by_labels.sum() / total;

  // The teacher's boxes count as far as it is sure of them.
  const Prediction lesson(options.teacher, cells);
  const at::Tensor scores = lesson.logits.sigmoid(), sureness = scores.amax(2).square();
  return (by_labels.sum() + 2 * quality_focal_loss(prediction.logits, scores).sum()) / total +
         (giou_loss(prediction.boxes, lesson.boxes) * sureness).sum() / sureness.sum().clamp_min(1);
}

}  // namespace ocelli::train
