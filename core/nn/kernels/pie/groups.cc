#include "core/nn/kernels/pie/groups.h"

#if OCELLI_PIE

#include "core/nn/kernels/portable/kernels.h"

namespace ocelli::nn::pie {
namespace {

using portable::Channel;

Variant variant_of(const FilterJob& job) {
  const int32_t variant = job.parameters->variant;
  return load<Variant>(&variant);
}

// Redoes one lane of some pixels from their stored QACC, which has five bytes for each lane and
// holds 256 times the sums.
[[gnu::noinline]] void mend(const Channel channel, int32_t zero_point, const uint8_t* sums,
                            int8_t* output, int32_t step, int32_t pixels) {
  const int32_t lane = channel.index % kLanes;
  const int32_t first_byte = lane / 4 * (kSumsBytes / 2) + lane % 4 * 5 + 1;
  const auto* words = reinterpret_cast<const uint32_t*>(sums + (first_byte & -4));
  for (; pixels > 0; --pixels, words += kSumsBytes / 4, output += step) {
    int32_t sum = 0;
    asm("ssa8l %3\n src %0, %2, %1" : "=r"(sum) : "r"(words[0]), "r"(words[1]), "r"(first_byte));
    *output =
        portable::finish(reference::wrapping_add(sum, channel.bias), channel.rescale, zero_point);
  }
}

}  // namespace

bool Groups::accepts(const FilterJob& job, int32_t taps, int64_t input_bytes) {
  const View& output = *job.output.view;
  const Variant variant = variant_of(job);
  const uint64_t slow_bytes = uint64_t{sizeof(Channel)} * variant.slow_channels;
  if (output.element_bytes != 1 || !output.dense_pixels() || slow_bytes > job.weights.size() ||
      job.weights.size() % 4 != 0 ||
      shared_scratch_bytes(taps, variant) + input_bytes >
          static_cast<int64_t>(job.scratch.size())) {
    return false;
  }
  const Span<const uint8_t> slow = job.weights.subspan(job.weights.size() - slow_bytes);
  if (!portable::are_channels(slow, 0, output.channels)) return false;

  int64_t mended = 0;
  int32_t previous = -kLanes;
  for (size_t at = 0; at < slow.size(); at += sizeof(Channel)) {
    const int32_t index = reinterpret_cast<const Channel*>(&slow[at])->index;
    if (index <= previous) return false;
    mended += index / kLanes != previous / kLanes ? 1 : 0;
    previous = index;
  }
  const int64_t others = divide_up(output.channels, kLanes) - mended;
  return mended * record_bytes(taps, kMended) +
             others * record_bytes(taps, variant.rectified ? kRectified : kSigned) ==
         slow.data() - job.weights.data();
}

Groups::Groups(const FilterJob& job, int32_t taps, int32_t loop)
    : loops_(ocelli_pie_loops[loop]),
      records_(job.weights.data()),
      record_(records_),
      channels_(job.output.view->channels),
      pixel_bytes_(job.output.view->pixel_bytes),
      zero_point_(job.parameters->output_zero_point),
      pixel_step_(taps) {
  const Variant variant = variant_of(job);
  usual_finish_ = variant.rectified ? kRectified : kSigned;
  slow_end_ = reinterpret_cast<const Channel*>(job.weights.end());
  all_slow_ = slow_ = next_slow_ = slow_end_ - variant.slow_channels;

  uint8_t* const scratch = job.scratch.data();
  pass_.widened = scratch + -reinterpret_cast<uintptr_t>(scratch) % kVectorBytes;
  pass_.taps = taps;
  pass_.last_shift = variant.fraction_bits() - 36;
  detour_ = reinterpret_cast<int8_t*>(pass_.widened + widened_bytes(taps));
  const int32_t shared = shared_scratch_bytes(taps, variant);
  spare_ = reinterpret_cast<int8_t*>(pass_.widened + shared - kVectorBytes);
  spare_bytes_ = static_cast<int32_t>(job.scratch.size()) - shared;
}

void Groups::set_steps(const Slab& slab, int32_t x_stride, int32_t width) {
  pixel_step_ = x_stride * kVectorBytes;
  row_step_ = slab.stride * slab.row_bytes();
  pass_.next_tap_row = slab.row_bytes() - (slab.side - 1) * kVectorBytes;
  pass_.next_pixel = pixel_step_ - (slab.side - 1) * (slab.row_bytes() + kVectorBytes);
  pass_.next_row = row_step_ - width * pixel_step_ - 2 * kVectorBytes;  // two taps are read ahead
}

bool Groups::next() {
  first_channel_ += kLanes;
  if (first_channel_ >= channels_) {
    first_channel_ = -kLanes;
    record_ = records_;
    next_slow_ = all_slow_;
    return false;
  }
  slow_ = next_slow_;
  while (next_slow_ != slow_end_ && next_slow_->index < first_channel_ + kLanes) ++next_slow_;
  const Finish finish = slow_ != next_slow_ ? kMended : usual_finish_;
  pass_.loop = loops_[finish];
  ocelli_pie_widen(record_, pass_.widened, pass_.taps, finish);
  record_ += record_bytes(pass_.taps, finish);
  return true;
}

void Groups::make(const Pixels& pixels) {
  int8_t* output = pixels.output + first_channel_;
  if (slow_ == next_slow_ && first_channel_ + kLanes <= channels_ &&
      is_aligned(output, pixel_bytes_)) {
    pass_.input = pixels.input;
    pass_.output = output;
    pass_.output_step = pixel_bytes_;
    pass_.pixels = pixels.width;
    pass_.rows = pixels.rows;
    return ocelli_pie_filter(&pass_);
  }
  for (int32_t row = 0; row < pixels.rows; ++row, output += pixels.width * pixel_bytes_) {
    for (int32_t x = 0; x < pixels.width; x += kDetourPixels) {
      make_by_detour(pixels.input + row * row_step_ + x * pixel_step_, output + x * pixel_bytes_,
                     std::min(kDetourPixels, pixels.width - x));
    }
  }
}

[[gnu::noinline]] void Groups::make_by_detour(const int8_t* input, int8_t* output, int32_t pixels) {
  const int32_t lanes = std::min(kLanes, channels_ - first_channel_), step = pixel_bytes_;
  const bool in_place = lanes == kLanes && is_aligned(output, step);
  auto* const sums = reinterpret_cast<uint8_t*>(detour_ + kDetourPixels * kLanes);
  pass_.input = input;
  pass_.output = in_place ? output : detour_;
  pass_.output_step = in_place ? step : kLanes;
  pass_.pixels = pixels;
  pass_.rows = 1;
  pass_.sums = sums;
  ocelli_pie_filter(&pass_);

  for (int32_t lane = 0; !in_place && lane < lanes; ++lane) {
    const int8_t* from = detour_ + lane;
    int8_t* to = output + lane;
#pragma GCC unroll 4
    for (int32_t i = 0; i < pixels; ++i, from += kLanes, to += step) *to = *from;
  }
  for (const Channel* slow = slow_; slow != next_slow_; ++slow) {
    mend(*slow, zero_point_, sums, output + slow->index % kLanes, step, pixels);
  }
}

}  // namespace ocelli::nn::pie

#endif
