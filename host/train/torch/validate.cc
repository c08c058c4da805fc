#include "host/train/torch/validate.h"

#include <ATen/ops/stack.h>

#include <algorithm>

#include "core/vision/head.h"
#include "host/eval/metrics.h"
#include "host/train/job/equalise.h"
#include "host/train/job/prefetch.h"
#include "host/train/torch/loss.h"

namespace ocelli::train {
namespace {

constexpr float kLeastScore = 0.01F;
constexpr float kLeastLogit = -8;  // far below any score that counts, so no steps are spent there

constexpr float kMostEnlargement = 16;  // a nearly dead channel says little about its range
constexpr float kHeadroom = 1.25F;

// Calls visit(batch) for at most `most` of `views`, evenly spread.
template <typename Visit>
void for_each_batch(const Job& job, const ImagePack& images, const std::vector<Crop>& crops,
                    size_t most, size_t size, Visit&& visit) {
  std::vector<Crop> chosen(std::min(most, crops.size()));
  for (size_t i = 0; i < chosen.size(); ++i) chosen[i] = crops[i * crops.size() / chosen.size()];
  const auto count = static_cast<int>((chosen.size() + size - 1) / size);
  Prefetch<Batch> batches(count, [&](size_t i) {
    return plain_batch(
        job, images, std::span(chosen).subspan(i * size, std::min(size, chosen.size() - i * size)));
  });
  const c10::AutoGradMode no_gradients(false);
  for (int i = 0; i < count; ++i) visit(batches.next());
}

}  // namespace

std::vector<std::vector<Detection>> decode_batch(const Description& description,
                                                 const Network& shape,
                                                 const std::vector<at::Tensor>& outputs,
                                                 float threshold) {
  const Head head{description.head,
                  shape.width,
                  shape.height,
                  static_cast<int>(description.labels.size()),
                  {description.anchors.data(), description.anchors.size()},
                  description.nms_iou};
  std::vector<std::vector<float>> values;
  values.reserve(outputs.size());
  for (const at::Tensor& output : outputs) {
    values.push_back(download(traits_of(head.kind).layout.softmax ? by_cell(output).softmax(2)
                                                                  : by_cell(output)));
  }
  std::vector<std::vector<Detection>> found;
  std::vector<Detection> memory(1000);
  for (int64_t image = 0; image < outputs[0].size(0); ++image) {
    std::vector<FeatureMap> maps;
    for (size_t i = 0; i < outputs.size(); ++i) {
      const auto extent = [&](int dimension) {
        return static_cast<int32_t>(outputs[i].size(dimension));
      };
      const nn::TensorInfo info{ElementType::kFloat32, extent(2), extent(3), extent(1), 0, 0};
      maps.emplace_back(info, &values[i][image * info.bytes() / sizeof(float)]);
    }
    Shortlist shortlist({memory.data(), memory.size()});
    const Span<Detection> kept = decode(head, {maps.data(), maps.size()}, threshold, shortlist);
    found.emplace_back(kept.begin(), kept.end());
  }
  return found;
}

float validate(Module& module, Mode mode, const Job& job, const ImagePack& images, size_t most) {
  Dataset truth{job.description.labels, {}};
  std::vector<std::vector<Detection>> found;
  for_each_batch(job, images, job.val, most, job.recipe.batch, [&](const Batch& batch) {
    const auto outputs = module.forward(input_of(batch, module.parameters.device()), mode);
    for (auto& detections : decode_batch(job.description, module.shape(), outputs, kLeastScore)) {
      for (Detection& detection : detections) {
        Box& box = detection.box;
        box = {std::max(box.x1, 0.0F), std::max(box.y1, 0.0F), std::min<float>(box.x2, batch.width),
               std::min<float>(box.y2, batch.height)};
      }
      found.push_back(std::move(detections));
    }
    for (const auto& objects : batch.objects) truth.samples.emplace_back().objects = objects;
  });
  if (!job.description.judged_by_centre()) return score(truth, found).ap;
  return score(truth, found, {.threshold = {}, .matching = Matching::kCentre}).by_centre.f1();
}

void calibrate(Module& module, const Job& job, const ImagePack& images, Scenes scenes) {
  // For each layer and batch: each channel's least, greatest and mean value.
  Network network = module.network();
  std::vector<std::vector<at::Tensor>> figures(network.layers.size());
  for_each_batch(job, images, epoch_crops(job, 0), 512, 32, [&](const Batch& batch) {
    std::vector<at::Tensor> values(figures.size());
    values[0] = input_of(batch, module.parameters.device());
    module.run(values, 1, static_cast<int>(values.size()), Mode::kExact);
    for (size_t i = 0; i < values.size(); ++i) {
      const at::Tensor cells = by_cell(values[i]).flatten(0, 1);
      figures[i].push_back(at::stack({cells.amin(0), cells.amax(0), cells.mean(0)}));
    }
  });

  Usage usage;
  for (const auto& batches : figures) {
    const auto table = at::stack(batches).unbind(1);
    const std::vector<float> low = download(table[0].amin(0)), high = download(table[1].amax(0)),
                             mean = download(table[2].mean(0));
    std::vector<ChannelUse>& channels = usage.emplace_back();
    for (size_t c = 0; c < mean.size(); ++c) channels.push_back({{low[c], high[c]}, mean[c]});
  }
  const bool familiar = scenes == Scenes::kLikeTheJobs;
  const auto factors = equalise(network, usage, familiar ? kMostEnlargement : 1);
  correct_biases(network, usage);

  std::vector<Range> ranges;
  for (int i = 0; i < std::ssize(figures); ++i) {
    const at::Device device = module.parameters.device();
    const auto table = (at::stack(figures[i]) * upload(factors[i], device)).unbind(1);
    // The mean of small batches' extremes leaves out the rare outlier that would coarsen every
    // step.
    Range& range = ranges.emplace_back(
        Range{table[0].amin(1).mean().item<float>(), table[1].amax(1).mean().item<float>()});
    if (!familiar) {
      const auto [least, most] = bounds_of(network.layers[i].activation);
      range = {std::max(least, kHeadroom * table[0].amin().item<float>()),
               std::min(most, kHeadroom * table[1].amax().item<float>())};
    }
    if (!network.is_output(i)) continue;
    // The greatest outputs are the surest detections and the largest boxes: none is clipped.
    range.high = std::max(familiar ? range.high : -kLeastLogit / 2, table[1].amax().item<float>());
    if (training_of(job.description.head).clips_low) range.low = std::max(range.low, kLeastLogit);
  }
  module = Module(std::move(network), module.parameters.device());
  module.activations = choose_quantisation(module.shape(), ranges);
}

}  // namespace ocelli::train
