#include "core/nn/kernels/portable/finish.h"

#include "core/base/bytes.h"
#include "core/nn/kernels/planes.h"
#include "core/nn/kernels/portable/kernels.h"

namespace ocelli::nn::portable {
namespace {

// With a bias and a sum of products each below this, four times their total fits an int32_t.
constexpr int32_t kSmall = 1 << 28;
constexpr int32_t kMostWeights = kSmall / (255 * 128);

// A staged output is an int16_t, less its zero point.
template <typename Element>
void put(int8_t* to, int32_t result, int32_t zero_point) {
  store<Element>(__builtin_assume_aligned(to, sizeof(Element)),
                 sizeof(Element) == 1 ? result : result - zero_point);
}

template <typename Element>
[[gnu::noinline]] void write_any(const Finisher& f, const Channel& channel, const uint32_t* sums,
                                 int32_t count, int8_t* output) {
  for (int32_t i = 0; i < count; ++i, output += f.pixel_bytes) {
    put<Element>(output, finish(sums[i] + channel.bias, channel.rescale, f.zero_point),
                 f.zero_point);
  }
}

// The high word of 4 * sum * multiplier has one bit more than TFLite's first product, which rounds
// that bit up. So one offset does both roundings and adds the zero point. Negative ties need a step
// down, unless they saturate anyway.
template <typename Element, bool Rectified>
void write_small(const Finisher& f, const Channel& channel, const uint32_t* sums, int32_t count,
                 int8_t* output) {
  const int32_t shift = 1 - channel.rescale.shift;
  if (shift < 2 || shift > 21 || channel.bias < -kSmall || channel.bias >= kSmall) {
    return write_any<Element>(f, channel, sums, count, output);
  }
  const int32_t zero_point = Rectified ? INT8_MIN : f.zero_point, step = f.pixel_bytes;
  const int32_t multiplier = channel.rescale.multiplier;
  const uint32_t bias = channel.bias * 4;
  const int32_t offset = (2 * (zero_point - INT8_MIN) + 1) * (1 << (shift - 1)) + 1;
  const auto write_one = [&] {
    const auto sum = static_cast<int32_t>(bias + 4 * *sums++);
    const auto high = static_cast<int32_t>(int64_t{sum} * multiplier >> 32);
    const int32_t above_least = (high + offset + (Rectified ? 0 : 2 * (sum >> 31))) >> shift;
    // Written so that compilers see one instruction, where the processor has it.
    const int32_t positive = above_least < 0 ? 0 : above_least;
    int32_t byte = positive > 255 ? 255 : positive;
    settle(byte);
    put<Element>(output, byte + INT8_MIN, zero_point);
    settle(output += step);
  };
  const uint32_t* const end = sums + count;
  if (count & 1) write_one();
  if (count & 2) write_one(), write_one();
  while (sums != end) write_one(), write_one(), write_one(), write_one();
}

template <typename Element>
decltype(Finisher::write) writer(int32_t weights, int32_t zero_point) {
  return weights > kMostWeights   ? write_any<Element>
         : zero_point == INT8_MIN ? write_small<Element, true>
                                  : write_small<Element, false>;
}

}  // namespace

Finisher::Finisher(const FilterJob& job, int32_t weights)
    : zero_point(job.parameters->output_zero_point), pixel_bytes(job.output.view->pixel_bytes) {
  write =
      (planes::is_staged(*job.output.view) ? writer<int16_t> : writer<int8_t>)(weights, zero_point);
}

}  // namespace ocelli::nn::portable
