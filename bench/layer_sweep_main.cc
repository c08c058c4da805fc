// Cycles for each multiply-accumulate of generated layers of awkward shapes, the dearest first.
//
//   build/layer_sweep [cortex-m4|cortex-m55|portable]
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "host/testing/builder.h"
#include "host/toolchain/emulator/inference.h"
#include "host/toolchain/model/sample_input.h"

namespace ocelli {
namespace {

struct LayerShape {
  bool depthwise;
  int size, inputs, outputs, filter, stride, dilation;
  // Some converters scale weights so that the largest is -128, which TFLite's own never makes.
  int lowest_weight = -127;
};

std::vector<LayerShape> shapes() {
  std::vector<LayerShape> all;
  for (const int size : {3, 7, 13, 19}) {
    for (const auto& [inputs, outputs] :
         {std::pair{4, 8}, {7, 13}, {17, 51}, {51, 17}, {130, 66}}) {
      all.push_back({false, size, inputs, outputs, 1, 1, 1});
    }
    for (const int stride : {1, 2}) {
      for (const int channels : {6, 37}) {
        for (const int filter : {3, 5, 7, 9})
          all.push_back({true, size, channels, channels, filter, stride, 1});
      }
      all.push_back({false, size, 3, 10, 3, stride, 1});
      all.push_back({false, size, 21, 30, 3, stride, 1});
      all.push_back({false, size, 1, 16, 5, stride, 1});
    }
    all.push_back({true, size, 24, 24, 3, 1, 2});
    all.push_back({true, size, 12, 24, 3, 1, 1});
    all.push_back({false, size, 16, 16, 3, 1, 2});
    all.push_back({false, size, 24, 96, 1, 1, 1, -128});
    all.push_back({false, size, 96, 24, 1, 1, 1, -128});
  }
  all.push_back({true, 19, 24, 24, 3, 3, 1});
  all.push_back({false, 7, 512, 64, 3, 1, 1});
  all.push_back({false, 1, 4001, 33, 1, 1, 1});
  return all;
}

// With bell-shaped weights that fill their range, as trained ones do.
Graph make_layer(const LayerShape& shape, std::mt19937& random) {
  const int taps = shape.filter * shape.filter * (shape.depthwise ? 1 : shape.inputs);
  QuantizedFilter filter{shape.depthwise
                             ? Shape{1, shape.filter, shape.filter, shape.outputs}
                             : Shape{shape.outputs, shape.filter, shape.filter, shape.inputs}};
  filter.weights.resize(static_cast<size_t>(taps) * shape.outputs);
  std::normal_distribution<float> bell;
  for (int channel = 0; channel < shape.outputs; ++channel) {
    std::vector<float> values(taps);
    std::ranges::generate(values, [&] { return bell(random); });
    const float largest =
        std::abs(std::ranges::max(values, {}, [](float v) { return std::abs(v); }));
    for (int tap = 0; tap < taps; ++tap) {
      filter.weights[shape.depthwise ? tap * shape.outputs + channel : channel * taps + tap] =
          static_cast<int8_t>(
              std::min(std::lround(values[tap] / largest * -shape.lowest_weight), 127L));
    }
    filter.scales.push_back(largest / 127 / std::sqrt(static_cast<float>(taps)));
    filter.bias.push_back(static_cast<int32_t>(1000 * bell(random)));
  }
  GraphBuilder builder;
  const Quantization relu6{6 / 255.F, -128};
  const int x = builder.input({1, shape.size, shape.size, shape.inputs}, relu6);
  const WindowOptions options{.stride_y = shape.stride,
                              .stride_x = shape.stride,
                              .dilation_y = shape.dilation,
                              .dilation_x = shape.dilation};
  return builder.finish({shape.depthwise ? builder.depthwise_conv(x, filter, relu6, options)
                                         : builder.conv(x, filter, relu6, options)});
}

void sweep(Target target) {
  std::mt19937 random;
  const std::vector<LayerShape> all = shapes();
  std::vector<Job> jobs;
  for (const LayerShape& shape : all) {
    const Graph graph = make_layer(shape, random);
    jobs.push_back({compile(graph, {.target = target}), sample_input(graph)});
  }
  const std::vector<Emulated> results = emulate(target, jobs, true);
  std::vector<std::pair<double, std::string>> rows;
  for (size_t i = 0; i < all.size(); ++i) {
    const LayerShape& s = all[i];
    const Cost cost = results[i].cost;
    rows.emplace_back(
        static_cast<double>(has_cycle_model(target) ? cost.cycles : cost.instructions) /
            static_cast<double>(jobs[i].model.macs),
        fmt::format("{:>9} MACs  {} {}x{}, stride {}, dilation {}, {}x{}x{} to {}{}  [{}]",
                    jobs[i].model.macs, s.depthwise ? "depthwise" : "dense", s.filter, s.filter,
                    s.stride, s.dilation, s.size, s.size, s.inputs, s.outputs,
                    s.lowest_weight == -128 ? ", weights of -128" : "",
                    jobs[i].model.layers.back().kernel));
  }
  std::ranges::sort(rows, std::greater());
  for (const auto& [each, text] : rows) fmt::print("{:6.2f} {}\n", each, text);
}

}  // namespace
}  // namespace ocelli

int main(int argc, char** argv) {
  using enum ocelli::Target;
  for (const auto target : {kCortexM4, kCortexM55, kPortable}) {
    if (ocelli::target_name(target) != (argc > 1 ? argv[1] : "cortex-m4")) continue;
    ocelli::sweep(target);
    return 0;
  }
  fmt::print(stderr, "usage: layer_sweep [cortex-m4|cortex-m55|portable]\n");
  return 2;
}
