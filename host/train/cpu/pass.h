// One batch through a network and back, on a CPU. Torch runs each convolution, norm and activation
// over the whole of a float32 tensor in turn, and so mostly waits for memory; this fuses them.
#pragma once

#include <span>
#include <vector>

#include "host/train/cpu/kernels.h"
#include "host/train/job/network.h"

namespace ocelli::train::cpu {

// All floats that come and go are NHWC, but for the parameters, which ParameterLayout orders.
class Pass {
 public:
  struct Input {
    const float* pixels = nullptr;
    int images = 0, height = 0, width = 0;
  };
  struct Options {
    bool by_batch = false;  // normalises by the batch and moves the statistics towards it
    int first_trained = 0;  // layers before this one get no gradient, and keep their statistics
  };

  // The fastest kernels that can run it, or none.
  static const Kernels* kernels_for(const Network& network, int images);

  // Goes forward. `parameters` must stay as they are until backward() has run.
  Pass(const Kernels& kernels, const Network& network, const float* parameters, float* statistics,
       const Input& input, const Options& options);

  const Map& output_shape(int output) const { return stages_[outputs_[output]].map; }
  void read_output(int output, float* values) const;

  // Takes a gradient for each output, and adds the parameters' to `gradient`. Runs once.
  void backward(std::span<const float* const> output_gradients, float* gradient);

 private:
  struct Stage {
    Step step;
    Map map;
    std::vector<int> inputs;
    int layer = 0;  // of the network; 0 if the stage has no weights
    bool by_batch = false, learns = false, wants_gradient = false;
    int readers = 0;  // that have yet to run, forward or back
    Buffer<uint16_t> z, g;
    Buffer<float> sums;
    std::vector<float> table;  // the map's figures for each channel
  };

  void add_stages(const Network& network, const Input& input, const Options& options);
  Stage& add_stage(const Step& step, std::vector<int> inputs, int channels, Activation activation);
  void start(Stage& stage);
  void fit_norm(Stage& stage, float* statistics) const;
  void open_gradient(Stage& stage) const;
  void norm_backward(Stage& stage, float* gradient) const;
  void clear_sums(Stage& stage) const;
  std::pair<double, double> sums_of(const Stage& stage, int channel) const;
  template <typename Visit>
  void for_each_value(const Map& map, Visit visit) const;

  const Kernels& kernels_;
  const float* parameters_;
  ParameterLayout layout_;
  int parts_;
  std::vector<Stage> stages_;
  std::vector<int> outputs_;
};

}  // namespace ocelli::train::cpu
