// Puts the kernels of one instruction set together.
#pragma once

#include "host/train/cpu/depthwise.h"
#include "host/train/cpu/pointwise.h"
#include "host/train/cpu/unweighted.h"

namespace ocelli::train::cpu {

// Most of an `Isa`, for a processor that multiplies float32 only.
template <typename Floats, typename Words, typename Halves>
struct Float32Isa {
  using Vector = Floats;
  static constexpr int kLanes = sizeof(Vector) / sizeof(float), kDepth = 1, kRows = 4;

  static Vector widen(const uint16_t* from) {
    Halves halves;
    std::memcpy(&halves, from, sizeof halves);
    return reinterpret_cast<Vector>(__builtin_convertvector(halves, Words) << 16);
  }
  static void narrow(Vector value, uint16_t* to) {
    const Halves halves =
        __builtin_convertvector((reinterpret_cast<Words>(value) + 0x8000) >> 16, Halves);
    std::memcpy(to, &halves, sizeof halves);
  }

  static float pack(float value, float /*next*/) { return value; }
  static Vector pack(const Vector* values, int /*stride*/) { return *values; }
  static Vector broadcast(const float* word) { return *word - Vector{}; }
  static Vector dot(Vector sum, Vector a, Vector b) { return sum + a * b; }
};

template <typename Isa>
class KernelsFor {
  using R = Runs<Isa>;
  using Vector = typename Isa::Vector;

  static void forward(const Step& step, Part& part) {
    if (step.kind == LayerKind::kConv) return Pointwise<Isa>::forward(step, part);
    if (step.kind == LayerKind::kAdd) return Unweighted<Isa>::add(step, part);
    if (step.kind == LayerKind::kDepthwise) {
      return with_constant<2>(step.stride, [&]<int kStride>() {
        Depthwise<Isa>::template forward<kStride>(step, part);
      });
    }
    for (int i = 0; i < 2 && step.inputs[i]; ++i) Unweighted<Isa>::pick(step, i, part);
  }

  static void backward(const Step& step, int input, float* dw, Part& part) {
    if (step.kind == LayerKind::kConv) return Pointwise<Isa>::backward(step, dw, part);
    if (step.kind == LayerKind::kAdd) return Unweighted<Isa>::add_backward(step, input, part);
    if (step.kind != LayerKind::kDepthwise)
      return Unweighted<Isa>::pick_backward(step, input, part);
    with_constant<2>(step.stride, [&]<int kStride>() {
      Depthwise<Isa>::template backward<kStride>(step, dw, part);
    });
  }

  template <typename Floats, typename Visit>
  static void for_each_channel(const Map& map, Floats* values, Visit visit) {
    using Vectors = std::conditional_t<std::is_const_v<Floats>, const Vector, Vector>;
    for (int c = 0; c < map.channels; ++c) {
      visit(typename R::Run{c, 0, static_cast<int>(map.pixels)},
            reinterpret_cast<Vectors*>(values) + c * map.pixels);
    }
  }

  static void write(const Map& map, const float* values) {
    for_each_channel(map, values, [&](auto run, auto* from) { R::write(map, run, from, 0); });
  }
  static void read(const Map& map, float* values) {
    for_each_channel(map, values, [&](auto run, auto* to) { R::read(map, run, to); });
  }
  static void write_gradient(const Map& map, const float* values) {
    for_each_channel(map, values,
                     [&](auto run, auto* from) { R::write_gradient(map, run, from, 0); });
  }

 public:
  static constexpr Kernels kKernels = {Isa::kLanes, forward, backward, write, read, write_gradient};
};

}  // namespace ocelli::train::cpu
