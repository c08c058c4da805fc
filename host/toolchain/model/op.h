// One operator of a graph: its kind, its operands and its options.
#pragma once

#include <variant>
#include <vector>

namespace ocelli {

// Each has a definition in operators/. Training jobs store these numbers, so new kinds go last.
enum class OpKind {
  kConv,            // input, weights OHWI, optional bias
  kDepthwiseConv,   // input, weights 1HWO, optional bias
  kFullyConnected,  // input, weights OI, optional bias
  kAdd,
  kMul,
  kPad,  // input, paddings [rank, 2], optional value
  kConcatenation,
  kSplit,         // axis, input
  kStridedSlice,  // input, begin, end, strides
  kSpaceToDepth,
  kReshape,        // to the shape of its output
  kTranspose,      // input, permutation
  kResizeNearest,  // to the size of its output
  kMaxPool,
  kAveragePool,
  kMean,  // input, axes
  kRelu,
  kRelu6,
  kLeakyRelu,
  kLogistic,
  kHardSwish,
  kSoftmax,
  kQuantize,
  kDequantize,
  kCount,
};

// These two have the values of TensorFlow Lite's schema.
enum class Padding { kSame, kValid };
enum class Activation { kNone, kRelu, kReluN1To1, kRelu6 };

// A convolution's filter has the size of its weights, and pooling has no dilation.
struct WindowOptions {
  Padding padding = Padding::kSame;
  int stride_y = 1, stride_x = 1;
  int dilation_y = 1, dilation_x = 1;
  int filter_height = 1, filter_width = 1;
};
struct ReduceOptions {  // of MEAN and FULLY_CONNECTED
  bool keep_dims = false;
};
struct AxisOptions {
  int axis = 0;  // never negative
};
struct BlockOptions {
  int block_size = 1;
};
struct ResizeOptions {
  bool align_corners = false, half_pixel_centres = false;
};
struct SliceOptions {
  int begin_mask = 0, end_mask = 0, shrink_mask = 0;
};
struct LeakyReluOptions {
  float alpha = 0;
};
struct SoftmaxOptions {
  float beta = 1;
};

using OpOptions =
    std::variant<std::monostate, WindowOptions, ReduceOptions, AxisOptions, BlockOptions,
                 ResizeOptions, SliceOptions, LeakyReluOptions, SoftmaxOptions>;

struct Op {
  OpKind kind = OpKind::kConv;
  std::vector<int> inputs{}, outputs{};  // indices into Graph::tensors, without absent operands
  Activation activation = Activation::kNone;  // fused into it
  OpOptions options{};

  // Absent options have their defaults.
  template <typename Options>
  Options get() const {
    return std::holds_alternative<Options>(options) ? std::get<Options>(options) : Options{};
  }
};

}  // namespace ocelli
