#include "host/train/heads.h"

#include <algorithm>

#include "host/base/error.h"

namespace ocelli::train {
namespace {

using enum Activation;

constexpr float kRareLogit = -4.6F;  // a score of 0.01, so that background does not swamp the start

// Each level has a width of its own. A channel at stride 8 costs sixteen times the cycles of one at
// stride 32, and the same flash.
int pyramid_width(int stride) { return stride == 8 ? 48 : stride == 16 ? 96 : 160; }

int small_object_width(int stride) { return stride == 4 ? 16 : stride == 8 ? 24 : 40; }

class Pyramid : public NetworkBuilder {
 public:
  // Takes the backbone's features from `coarsest` down to `finest`.
  Pyramid(Network& network, int finest, int coarsest, uint32_t seed)
      : NetworkBuilder(network, seed), outputs_(network.outputs) {
    for (int stride = coarsest; stride >= finest; stride /= 2)
      features.push_back(feature_layer(network, stride));
    outputs_.clear();
  }

  int merge(int coarse, int fine, int width) {
    const int context = upsample(conv(coarse, width, kNone));
    return add(conv(fine, width, kNone), context, kRelu6);
  }

  int mix(int input) { return conv(depthwise(input, 5), channels(input), kRelu6); }

  // `reach` is where each of a box's distances starts, before the softplus.
  void predict(int input, int classes, float reach = 1.5F) {
    outputs_.push_back(prediction(input, std::vector<float>(4, reach)));
    outputs_.push_back(prediction(input, std::vector<float>(classes, kRareLogit)));
  }

  std::vector<int> features;  // coarsest first

 private:
  std::vector<int>& outputs_;
};

// For whole frames: an anchor-free pyramid over strides 8, 16 and 32.
void add_pyramid_head(Network& network, int classes, const TrainOptions& options) {
  Pyramid p(network, 8, 32, options.seed);
  const int coarse = p.conv(p.features[0], pyramid_width(32), kRelu6);
  const int merged = p.mix(p.merge(coarse, p.features[1], pyramid_width(16)));
  p.predict(p.mix(p.mix(p.merge(merged, p.features[2], pyramid_width(8)))), classes);
  const int middle = p.mix(merged);
  p.predict(p.mix(middle), classes);
  const int detail = p.conv(p.depthwise(middle, 3, 2), p.channels(coarse), kNone);
  p.predict(p.mix(p.mix(p.add(coarse, detail, kRelu6))), classes);
  network.drop_unused();
}

// For small objects: context from stride 32 or 16 flows down to one anchor-free map.
void add_small_object_head(Network& network, int classes, const TrainOptions& options) {
  int now = std::clamp(network.coarsest_stride(), 16, 32);
  Pyramid p(network, options.stride, now, options.seed);
  int x = p.features[0];
  for (const int feature : std::span(p.features).subspan(1)) {
    const int width = small_object_width(now /= 2);
    x = p.conv(p.merge(x, feature, width), width, kRelu6, 3);
  }
  p.predict(x, classes, 1);
  network.drop_unused();
}

// YOLOv2's, with the passthrough, as Cheng et al. put it on MCUNet.
void add_yolo_head(Network& network, int classes, const TrainOptions& options) {
  const int passthrough = feature_layer(network, 16), features = feature_layer(network, 32);
  NetworkBuilder b(network, options.seed);
  const int deep = b.conv(b.conv(features, 512, kRelu6), 512, kRelu6);
  const int joined = b.conv(b.concat(b.space_to_depth(passthrough), deep), 512, kRelu6);
  const size_t group = kYoloV2Head.layout.group_size(classes);
  std::vector<float> bias(kAnchorCount * group);
  for (size_t i = kYoloV2Head.layout.lead - 1; i < bias.size(); i += group)
    bias[i] = -2;  // objectness
  network.outputs = {b.prediction(joined, bias)};
  network.drop_unused();
}

// FOMO's, without its softmax.
void add_fomo_head(Network& network, int classes, const TrainOptions& options) {
  const int features = feature_layer(network, 8);
  NetworkBuilder b(network, options.seed);
  std::vector<float> bias(kFomoHead.layout.group_size(classes), kRareLogit);
  bias[0] = 0;
  network.outputs = {b.prediction(b.conv(b.conv(features, 96, kRelu6), 32, kRelu), bias)};
  network.drop_unused();
}

using enum HeadKind;
using enum Preset::Tiles;

// The FOMO rows are the steps of Boyle et al.'s ablation, each adding to the one before.
const Preset kPresets[] = {
    {kWholeFrame, kAnchorFree, add_pyramid_head, kIfAsked, {"voc", "person"}},
    {kSmallObjects, kAnchorFree, add_small_object_head, kByClass, {"aerial"}},
    {.name = "paper",
     .head = kYoloV2,
     .add_head = add_yolo_head,
     .backbone = Backbone::kMcuNet,
     .size = 160,
     .plain_recipe = true},
    {"fomo", kFomo, add_fomo_head},
    {"fomo-unclustered", kFomoUnclustered, add_fomo_head},
    {"fomo-tiled", kFomoUnclustered, add_fomo_head, kByFrame},
    {.name = "fomo-paper",
     .head = kFomoUnclustered,
     .add_head = add_fomo_head,
     .tiles = kByFrame,
     .soft_f1 = true}};

}  // namespace

std::span<const Preset> presets() { return kPresets; }

const Preset& preset_named(std::string_view name) {
  const Preset* found = std::ranges::find(kPresets, name, &Preset::name);
  if (found == std::end(kPresets)) throw Error("there is no preset '{}'", name);
  return *found;
}

const Preset& preset_keeping(const Description& model) {
  const Preset& usual = preset_named(model.tiling.enabled() ? kSmallObjects : kWholeFrame);
  const Preset* own = std::ranges::find(kPresets, model.head, &Preset::head);
  return usual.head == model.head || own == std::end(kPresets) ? usual : *own;
}

std::vector<Anchor> find_anchors(std::span<const Sample> samples, int count, int columns,
                                 int rows) {
  std::vector<Box> shapes;
  for (const Sample& sample : samples) {
    for (const Object& object : sample.objects) {
      if (object.difficult) continue;
      shapes.push_back({0, 0, object.box.width() * columns / sample.width,
                        object.box.height() * rows / sample.height});
    }
  }
  std::ranges::stable_sort(shapes, {}, &Box::area);
  std::vector<Box> centres(count);
  for (int i = 0; i < count; ++i) centres[i] = shapes[(2 * i + 1) * shapes.size() / (2 * count)];
  for (int round = 0; round < 50; ++round) {
    std::vector<double> widths(count), heights(count), members(count);
    for (const Box& shape : shapes) {
      const auto nearest =
          std::ranges::max_element(centres, {}, [&](const Box& c) { return iou(c, shape); }) -
          centres.begin();
      widths[nearest] += shape.x2;
      heights[nearest] += shape.y2;
      ++members[nearest];
    }
    for (int i = 0; i < count; ++i) {
      if (members[i] == 0) continue;
      centres[i].x2 = widths[i] / members[i];
      centres[i].y2 = heights[i] / members[i];
    }
  }
  std::ranges::stable_sort(centres, {}, &Box::area);
  std::vector<Anchor> anchors(count);
  std::ranges::transform(centres, anchors.begin(), [](const Box& c) { return Anchor{c.x2, c.y2}; });
  return anchors;
}

void relabel(Network& network, const Description& description,
             std::span<const std::string> labels) {
  const ChannelLayout layout = traits_of(description.head).layout;
  const std::vector<int> strides = network.strides();
  std::ranges::stable_sort(network.outputs, {}, [&](int output) {
    return std::pair(strides[output], network.layers[output].channels != 4);
  });
  const int known = static_cast<int>(description.labels.size());
  for (size_t i = 0; i < network.outputs.size(); ++i) {
    if (!layout.has_classes(i)) continue;
    Layer& layer = network.layers[network.outputs[i]];
    if (layer.kind != LayerKind::kConv) throw Error("its scores do not come from a convolution");
    const Layer old = layer;
    const int size = old.filter_size();
    layer.weights.clear();
    layer.bias.clear();
    const auto append_mean = [&](int first, int count) {
      layer.bias.push_back(0);
      layer.weights.resize(layer.bias.size() * size);
      const std::span filter = std::span(layer.weights).last(size);
      for (int row = first; row < first + count; ++row) {
        layer.bias.back() += old.bias[row] / count;
        for (int w = 0; w < size; ++w) filter[w] += old.weights[row * size + w] / count;
      }
    };
    for (int group = 0; group < old.channels; group += layout.group_size(known)) {
      for (int row = 0; row < layout.lead; ++row) append_mean(group + row, 1);
      for (const std::string& label : labels) {
        const auto same = find_label(description.labels, label);
        append_mean(group + layout.lead + same.value_or(0), same ? 1 : known);
        layer.fresh |= !same;
      }
    }
    layer.channels = static_cast<int>(layer.bias.size());
  }
}

}  // namespace ocelli::train
