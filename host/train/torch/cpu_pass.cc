#include "host/train/torch/cpu_pass.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/custom_function.h>

namespace ocelli::train {
namespace {

using Context = torch::autograd::AutogradContext;
using Tensors = std::vector<at::Tensor>;

struct KeptPass : torch::CustomClassHolder {
  std::unique_ptr<cpu::Pass> pass;
  size_t outputs = 0;
};

at::Tensor nhwc(const at::Tensor& nchw) { return nchw.permute({0, 2, 3, 1}).contiguous(); }

struct Operator : torch::autograd::Function<Operator> {
  static Tensors forward(Context* context, const at::Tensor& parameters,
                         const c10::intrusive_ptr<KeptPass>& kept, int64_t images) {
    context->save_for_backward({parameters});
    context->saved_data["pass"] = c10::IValue::make_capsule(kept);
    Tensors outputs;
    for (size_t i = 0; i < kept->outputs; ++i) {
      const cpu::Map& map = kept->pass->output_shape(static_cast<int>(i));
      outputs.push_back(at::empty({images, map.channels, map.height, map.width},
                                  parameters.options(), at::MemoryFormat::ChannelsLast));
      kept->pass->read_output(static_cast<int>(i), outputs.back().data_ptr<float>());
    }
    return outputs;
  }

  static Tensors backward(Context* context, Tensors by_output) {
    std::vector<const float*> values;
    for (at::Tensor& gradient : by_output) {
      gradient = nhwc(gradient);
      values.push_back(gradient.data_ptr<float>());
    }
    const at::Tensor gradient = at::zeros_like(context->get_saved_variables()[0]);
    const auto kept = context->saved_data["pass"].toCapsule();
    static_cast<KeptPass&>(*kept).pass->backward(values, gradient.data_ptr<float>());
    return {gradient, {}, {}};
  }
};

}  // namespace

Tensors run_cpu_pass(const cpu::Kernels& kernels, const Network& network,
                     const at::Tensor& parameters, const at::Tensor& statistics,
                     const at::Tensor& images, cpu::Pass::Options options) {
  if (!at::GradMode::is_enabled() && !options.by_batch) {
    options.first_trained = static_cast<int>(network.layers.size());  // so that nothing is kept
  }
  const at::Tensor pixels = nhwc(images);
  const auto extent = [&](int dimension) { return static_cast<int>(pixels.size(dimension)); };
  const auto kept = c10::make_intrusive<KeptPass>();
  kept->outputs = network.outputs.size();
  kept->pass = std::make_unique<cpu::Pass>(
      kernels, network, parameters.data_ptr<float>(), statistics.data_ptr<float>(),
      cpu::Pass::Input{pixels.data_ptr<float>(), extent(0), extent(1), extent(2)}, options);
  return Operator::apply(parameters, kept, pixels.size(0));
}

}  // namespace ocelli::train
