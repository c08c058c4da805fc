#include "core/nn/kernels/arm_dsp/kernels.h"

#if OCELLI_ARM_DSP

#include "core/nn/kernel_list.h"
#include "core/nn/kernels/arm_dsp/loops.h"
#include "core/nn/kernels/arm_dsp/records.h"
#include "core/nn/kernels/planes.h"
#include "core/nn/kernels/portable/kernels.h"

namespace ocelli::nn::arm_dsp {
namespace {

// From stored records to those that the loops read. A stored word has taps 0, 2, 1 and 3, which
// become two words of halfwords, times 256. The second phase has every tap one place later.
template <int Phases>
[[gnu::noinline]] void expand(const uint32_t* from, int32_t channels, int32_t words, uint32_t* even,
                              uint32_t* odd) {
  constexpr uint32_t kHighBytes = 0xFF00FF00;
  for (; channels > 0; --channels) {
    const uint32_t* const constants = from;
    from += 4;
    uint32_t previous = 0;
    const auto put = [&](int at, uint32_t word) {
      even[at] = word;
      if (Phases == 2) odd[at] = word << 16 | previous >> 16;
      previous = word;
    };
    const auto put_four = [&](int at, uint32_t taps) {
      put(at, taps << 8 & kHighBytes), put(at + 1, taps & kHighBytes);
    };
    const auto advance = [&](int n) { even += n, odd += n; };
    even[0] = constants[0];
    if (Phases == 2) odd[0] = constants[0];
    advance(1);
    for (const uint32_t* const end = from + words / 4 * 2; from != end; from += 2, advance(4)) {
      const uint32_t first = from[0], second = from[1];
      put_four(0, first), put_four(2, second);
    }
    if (words & 2) put_four(0, *from++), advance(2);
    if (words & 1) put(0, *from++ << 8 & kHighBytes), advance(1);
    const uint32_t scale[] = {constants[1], constants[2], constants[3]};
#pragma GCC unroll 3
    for (int i = 0; i < 3; ++i) {
      even[i] = scale[i];
      if (Phases == 2) odd[i] = scale[i];
    }
    advance(3);
  }
}

// Channels [first, first + count), whose expanded records for each phase are in `weights`.
void run_tiles(const FilterJob& job, const DepthwiseForm& form, int32_t first, int32_t count,
               const uint8_t* const (&weights)[2]) {
  const reference::WindowAxis& down = job.parameters->window.y;
  const int32_t width = job.parameters->window.x.output;
  const View& planes = *job.input.view;
  const int32_t most = form.max_outputs;
  const int32_t input_step = most * (form.adjacent ? 2 : 4);
  DepthwiseLoop loop;
  loop.output_step = form.phases * job.output.view->pixel_bytes;
  loop.line_bytes = down.dilation * planes.row_bytes;
  for (int32_t y = job.first / width; y < job.end / width; ++y) {
    const Taps rows = taps_inside(down, y);
    loop.next_plane_bytes = planes.channel_bytes - (rows.count() - 1) * loop.line_bytes;
    loop.bytes_above = rows.first * form.words * 4;
    loop.bytes_below = (down.filter - rows.end) * form.words * 4;
    loop.skipped_rows = 2 * form.words - 1 - rows.count();
    const auto& loops =
        ocelli_depthwise_loops[job.parameters->variant & kRectified][form.loops(rows.count())];
    for (int32_t phase = 0; phase < form.phases; ++phase) {
      loop.input = job.input.line(down.source(y, rows.first)) + first * planes.channel_bytes;
      loop.weights = weights[phase];
      loop.output = job.output.row(y) + phase * job.output.view->pixel_bytes + first;
      for (int32_t left = form.outputs_in_phase(width, phase); left > 0; left -= most) {
        loop.output_end = loop.output + count;
        loops[std::min(left, most) - 1](&loop);
        loop.input += input_step;
        loop.output += most * loop.output_step;
      }
    }
  }
}

}  // namespace

bool accepts_depthwise(const FilterJob& job) {
  const DepthwiseForm form = depthwise_form(job.parameters->window);

  if (form.words == 0 || !Records::fit(job.weights, form.stored_bytes()) ||
      (form.expands() && job.scratch.size() < form.phases * form.expanded_bytes())) {
    return false;
  }
  const Records records(job.weights, form.stored_bytes());
  FilterJob odd = job;
  odd.weights = records.odd;
  return records.counts.records == job.output.view->channels && portable::accepts_depthwise(odd);
}

void depthwise(const FilterJob& job) {
  const DepthwiseForm form = depthwise_form(job.parameters->window);
  const Records records(job.weights, form.stored_bytes());
  if (form.expands()) {
    const int32_t group = job.scratch.size() / (form.phases * form.expanded_bytes());
    uint8_t* const even = job.scratch.data();
    uint8_t* const odd = even + group * form.expanded_bytes();
    for (int32_t first = 0; first < records.counts.records; first += group) {
      const int32_t count = std::min(group, records.counts.records - first);
      (form.phases == 2 ? expand<2> : expand<1>)(reinterpret_cast<const uint32_t*>(
                                                     &records.fast[first * form.stored_bytes()]),
                                                 count, form.rows * form.words,
                                                 reinterpret_cast<uint32_t*>(even),
                                                 reinterpret_cast<uint32_t*>(odd));
      run_tiles(job, form, first, count, {even, odd});
    }
  } else {
    run_tiles(job, form, 0, records.counts.records, {records.fast.data(), nullptr});
  }
  // Odd channels have been given a wrong value, which this puts right.
  if (!kLinkedKernels.has(kernel::kPortableDepthwise) || records.odd.empty()) return;
  FilterJob odd = job;
  odd.weights = records.odd;
  portable::depthwise(odd);
}

}  // namespace ocelli::nn::arm_dsp

#endif
