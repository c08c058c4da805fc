#include "core/nn/reference/strided.h"

namespace ocelli::nn::reference {
namespace {

template <typename Combine>
void broadcast(const Broadcast& walk, const int8_t* a, const int8_t* b, int8_t* output,
               Combine combine) {
  for (int32_t i = 0, count = walk.extents.elements(); i < count; ++i) {
    output[i] = combine(a[locate(walk.extents, walk.a, i)], b[locate(walk.extents, walk.b, i)]);
  }
}

}  // namespace

int32_t locate(const Extents& extents, const StridedView& view, int32_t turn) {
  int32_t element = view.offset;
  for (int d = kMaxRank - 1; d >= 0 && turn > 0; --d) {
    element += turn % extents.of[d] * view.strides[d];
    turn /= extents.of[d];
  }
  return element;
}

void copy(const CopyParameters& p, const int8_t* input, int8_t* output) {
  for (int32_t i = 0, count = p.extents.elements(); i < count; ++i) {
    output[locate(p.extents, p.to, i)] = input[locate(p.extents, p.from, i)];
  }
}

void add(const AddParameters& p, const Broadcast& walk, const int8_t* a, const int8_t* b,
         int8_t* output) {
  broadcast(walk, a, b, output, [&](int8_t x, int8_t y) { return add(p, x, y); });
}

void mul(const MulParameters& p, const Broadcast& walk, const int8_t* a, const int8_t* b,
         int8_t* output) {
  broadcast(walk, a, b, output, [&](int8_t x, int8_t y) { return mul(p, x, y); });
}

void mean(const MeanParameters& p, const int8_t* input, int8_t* output) {
  const int32_t terms = p.reduced.elements();
  for (int32_t i = 0, count = p.kept.elements(); i < count; ++i) {
    const int8_t* first = input + locate(p.kept, p.input, i);
    int32_t sum = 0;
    for (int32_t term = 0; term < terms; ++term) sum += first[locate(p.reduced, p.input, term)];
    output[i] = finish_mean(p, sum);
  }
}

void resize_nearest(const ResizeParameters& p, const int8_t* input, int8_t* output) {
  for (int32_t y = 0; y < p.y.output; ++y) {
    for (int32_t x = 0; x < p.x.output; ++x) {
      const int8_t* pixel = input + (p.y.source(y) * p.x.input + p.x.source(x)) * p.channels;
      output = std::copy_n(pixel, p.channels, output);
    }
  }
}

}  // namespace ocelli::nn::reference
