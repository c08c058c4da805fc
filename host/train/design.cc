#include "host/train/design.h"

#include <algorithm>

#include "core/vision/tiling.h"
#include "host/base/error.h"
#include "host/toolchain/model/tflite.h"
#include "host/train/dequantise.h"
#include "host/train/heads.h"
#include "host/train/sizing.h"
#include "host/train/views.h"

namespace ocelli::train {
namespace {

constexpr int kYoloAnchors = 5;
constexpr float kPaperNba = 0.008F;
constexpr float kSmallObjectNms = 0.35F;  // two boxes of one tiny object overlap little

struct Start {
  Network network;
  std::optional<Description> description;  // if it is a detector
};

Start read_start(const std::filesystem::path& name) {
  if (name.extension() == ".safetensors") return {read_timm(name), {}};
  const Graph graph = load_model(name);
  try {
    if (!has_description(graph)) return {dequantise(graph).network, {}};
    const Description description = read_description(graph);
    return {dequantise(graph, description.preprocessing).network, description};
  } catch (const Error& error) {
    throw Error("{}: cannot start from it: {}", name.string(), error.what());
  }
}

HeadKind head_of(Preset preset) {
  if (preset == Preset::kWholeFrame || preset == Preset::kSmallObjects)
    return HeadKind::kAnchorFree;
  if (preset == Preset::kPaper) return HeadKind::kYoloV2;
  return preset == Preset::kFomo ? HeadKind::kFomo : HeadKind::kFomoUnclustered;
}

// Whether the start's own head is of the preset's kind.
bool has_head_for(Preset preset, const Start& start) {
  if (!start.description || start.network.outputs.empty()) return false;
  const HeadKind head = start.description->head;
  if (!measures_size(head)) return !measures_size(head_of(preset));
  return head == head_of(preset) &&
         start.description->tiling.enabled() == (preset == Preset::kSmallObjects);
}

// What to start from, most accurate first.
std::vector<std::filesystem::path> starts_for(const TrainOptions& options) {
  if (!options.weights.empty() || options.backbone) return {options.weights};
  if (options.preset == Preset::kWholeFrame) return {"voc", "person"};
  if (options.preset == Preset::kSmallObjects) return {"aerial"};
  return {""};
}

Start random_start(const TrainOptions& options) {
  fmt::print(stderr,
             "starting from random weights; pretrained ones (--weights) learn far better\n");
  const Backbone usual = options.preset == Preset::kPaper ? Backbone::kMcuNet : Backbone::kFomo;
  return {make_backbone(options.backbone.value_or(usual), options.seed), {}};
}

void check_backbone(const Network& start, const TrainOptions& options) {
  if (!options.backbone) return;
  const Network named = make_backbone(*options.backbone, 0);
  const int stride = named.coarsest_stride();
  if (feature_layer(start, stride) != feature_layer(named, stride)) {
    throw Error("{}: holds another network than --backbone names", options.weights.string());
  }
}

// Gives the start a head for the job's labels, and its usual input size.
Network with_head(Start start, const TrainOptions& options, Description& description) {
  Network& network = start.network;
  check_backbone(network, options);
  const int classes = static_cast<int>(description.labels.size());
  int size = 192;
  if (start.description && !options.new_head && has_head_for(options.preset, start)) {
    relabel(network, *start.description, description.labels);
    description.anchors = start.description->anchors;
    if (options.preset != Preset::kSmallObjects) size = std::max(network.width, network.height);
  } else if (options.preset == Preset::kWholeFrame) {
    add_pyramid_head(network, classes, options.seed);
  } else if (options.preset == Preset::kSmallObjects) {
    add_small_object_head(network, classes, options.stride, options.seed);
  } else if (options.preset == Preset::kPaper) {
    add_yolo_head(network, classes, kYoloAnchors, options.seed);
    size = 160;
  } else {
    add_fomo_head(network, classes, options.seed);
  }
  network.width = network.height = options.size.value_or(size);
  if (const int stride = network.coarsest_stride(); network.width % stride != 0) {
    throw Error("--size {} is not a multiple of this network's stride, {}", network.width, stride);
  }
  return std::move(network);
}

Network teacher_for(const std::filesystem::path& name, const Job& job) {
  Start teacher = read_start(name);
  if (!teacher.description || teacher.description->head != HeadKind::kAnchorFree ||
      teacher.network.outputs.empty() || job.description.head != HeadKind::kAnchorFree) {
    throw Error("{}: a teacher and its student must both be anchor-free detectors", name.string());
  }
  for (const std::string& label : job.description.labels) {
    if (!find_label(teacher.description->labels, label)) {
      throw Error("{}: the teacher does not know the class '{}'", name.string(), label);
    }
  }
  relabel(teacher.network, *teacher.description, job.description.labels);
  const auto levels = [](const Network& network) {
    std::vector<int> result = network.outputs;
    for (int& output : result) output = network.strides()[output];
    return result;
  };
  if (levels(teacher.network) != levels(job.network) ||
      job.network.width % teacher.network.coarsest_stride() != 0) {
    throw Error("{}: the teacher predicts at other strides than the student", name.string());
  }
  return std::move(teacher.network);
}

void describe_tiling(const TrainOptions& options, std::span<const Sample> training, Job& job) {
  const auto size_for = [&](float nba) {
    return target_size_for_nba(nba, job.network.width, job.network.height);
  };
  const auto target = options.target_nba ? size_for(*options.target_nba) : options.target_size;
  if (options.preset == Preset::kSmallObjects) {
    describe_own_tiling(training, target, job.description);
    job.description.nms_iou = kSmallObjectNms;
  } else if (target || options.preset == Preset::kFomoTiled ||
             options.preset == Preset::kFomoPaper) {
    describe_paper_tiling(training, target.value_or(size_for(kPaperNba)), job.description);
  }
}

}  // namespace

Preset resolve(Preset preset, std::span<const Sample> training) {
  if (preset != Preset::kAuto) return preset;
  return has_small_objects(training) ? Preset::kSmallObjects : Preset::kWholeFrame;
}

void design(const TrainOptions& options, std::span<const Sample> training, Job& job) {
  Description& description = job.description;
  description.head = head_of(options.preset);
  description.preprocessing = network_preprocessing();

  std::vector<Network> candidates;
  for (const std::filesystem::path& name : starts_for(options)) {
    candidates.push_back(
        with_head(name.empty() ? random_start(options) : read_start(name), options, description));
  }
  job.network = choose_network(std::move(candidates), options);
  job.recipe.budget = pruning_budget(job.network, options);
  job.ceilings = ceilings_for(job.network, options);
  describe_tiling(options, training, job);
  if (description.head == HeadKind::kYoloV2 && description.anchors.empty()) {
    const int cells = job.network.width / job.network.coarsest_stride();
    description.anchors = find_anchors(training, kYoloAnchors, cells, cells);
  }
  if (!options.teacher.empty()) job.teacher = teacher_for(options.teacher, job);
}

}  // namespace ocelli::train
