#include "core/nn/kernels/helium/kernels.h"

#if defined(__ARM_FEATURE_MVE)
#include "core/nn/kernels/helium/finish.h"

namespace ocelli::nn::helium {
namespace {

constexpr int32_t kQuadChunk = kQuad * kChunk;

// The first pass over an even number of pixels. The assembly below knows the order of the fields.
struct Pairs {
  const int8_t* first;
  const int8_t* second;
  int32_t sum_bytes;  // of the pairs, for one quad
  const int8_t* weights;
  Sums* sums;
  int32_t step;        // from the end of a pixel's chunks to the same pixel of the next pair
  int32_t gap_bytes;   // between the sums of quads
  const Sums* end;     // of the last quad
  int32_t quad_bytes;  // of weights
};

// A tile is two pixels by a quad. VMLADAV accumulates only in the eight even registers, and this
// takes them all, the frame pointer too, so the function is all assembly. The quad's first five
// chunks stay in q3 to q7. After `Head` chunks, a loop may do kLoopChunks at a time.
template <int Head, bool Loops>
[[gnu::naked, gnu::noinline]] void multiply_pairs(const Pairs& /*pairs*/) {
  asm volatile(R"(
      .macro ocelli_pixels
        vldrb.u8 q0, [r1], #16
        vldrb.u8 q1, [r3], #16
      .endm
      .macro ocelli_channel op, q, offset, first, second
        .ifc \q, q2
          vldrw.u32 q2, [r5, #\offset]
        .endif
        \op \first, q0, \q
        \op \second, q1, \q
      .endm
      .macro ocelli_chunk op, index, a, b=q2, c=q2, d=q2
        ocelli_pixels
        ocelli_channel \op, \a, (64*\index), r0, r8
        ocelli_channel \op, \b, (64*\index+16), r2, r10
        ocelli_channel \op, \c, (64*\index+32), r4, r12
        ocelli_channel \op, \d, (64*\index+48), r6, lr
      .endm

      push {r4-r11, lr}
      vpush {d8-d15}
      ldm r0, {r1-r5, r9-r12}
      push {r1-r5, r9-r12}
      mov r7, r5
      mov r5, r4
  1:  ldm sp, {r1, r3, r11}
      add r11, r7
      vldrw.u32 q4, [r5]
      vldrw.u32 q5, [r5, #16]
      vldrw.u32 q6, [r5, #32]
      vldrw.u32 q7, [r5, #48]
      .if %c[head] > 1
        vldrw.u32 q3, [r5, #64]
      .endif
      .if %c[loops]
        str r11, [sp, #16]
        ldr r11, [sp, #32]
        add r11, r5
        str r5, [sp, #12]
      .endif

  2:  ocelli_chunk vmlav.s8, 0, q4, q5, q6, q7
      .if %c[head] > 1
        ocelli_chunk vmlava.s8, 1, q3
      .endif
      .irp index, 2, 3, 4, 5, 6, 7
        .if %c[head] > \index
          ocelli_chunk vmlava.s8, \index, q2
        .endif
      .endr
      .if %c[loops]
        add r5, #64 * %c[head]
  3:    .irp index, 0, 1, 2, 3
          ocelli_chunk vmlava.s8, \index, q2
        .endr
        add r5, #256
        cmp r5, r11
        bne 3b
      .endif
      stm r7!, {r0, r2, r4, r6, r8, r10, r12, lr}
      add r1, r9
      add r3, r9
      .if %c[loops]
        ldrd r5, r0, [sp, #12]
        cmp r7, r0
      .else
        cmp r7, r11
      .endif
      bne 2b

      ldrd r0, r2, [sp, #24]
      add r7, r0
      .if %c[loops]
        mov r5, r11
      .else
        add r5, #64 * %c[head]
      .endif
      cmp r7, r2
      bne 1b
      add sp, #36
      vpop {d8-d15}
      pop {r4-r11, pc}

      .purgem ocelli_pixels
      .purgem ocelli_channel
      .purgem ocelli_chunk
      )" ::[head] "i"(Head),
               [loops] "i"(int{Loops}));
}

using MultiplyPairs = void (*)(const Pairs&);

MultiplyPairs pairs_kernel(int32_t chunks) {
  static constexpr MultiplyPairs kByChunks[] = {
      multiply_pairs<1, false>, multiply_pairs<2, false>, multiply_pairs<3, false>,
      multiply_pairs<4, false>, multiply_pairs<5, false>, multiply_pairs<6, false>,
      multiply_pairs<7, false>, multiply_pairs<8, false>, multiply_pairs<5, true>,
      multiply_pairs<6, true>,  multiply_pairs<7, true>,  multiply_pairs<8, true>};
  const int32_t index = chunks - 1;
  return kByChunks[index < kUnrolledChunks ? index : kUnrolledChunks + index % kLoopChunks];
}

// The first pass over one pixel, whose sums are `step` apart.
[[gnu::noinline]] void multiply_one(const int8_t* pixel, const int8_t* weights, int32_t chunks,
                                    Sums* sums, int32_t step, int32_t quads) {
#pragma GCC unroll 1
  for (; quads > 0; --quads, sums += step) {
    int32_t quad[kQuad] = {};
#pragma GCC unroll 1
    for (int32_t chunk = 0; chunk < chunks; ++chunk, weights += kQuadChunk) {
      const int8x16_t x = vldrbq_s8(pixel + chunk * kChunk);
#pragma GCC unroll 4
      for (int c = 0; c < kQuad; ++c) {
        quad[c] = vmladavaq_s8(quad[c], x, vldrbq_s8(weights + c * kChunk));
      }
    }
    *sums = {{quad[0], quad[1], quad[2], quad[3]}};
  }
}

}  // namespace

bool accepts_matmul(const FilterJob& job) {
  const View& output = *job.output.view;
  return output.channel_bytes == 1 && job.scratch.size() >= kSlotBytes &&
         job.weights.size() == matmul_weight_bytes(output.channels, job.parameters->depth());
}

void matmul(const FilterJob& job) {
  const int32_t channels = job.output.view->channels;
  const int32_t chunks = divide_up(job.parameters->depth(), kChunk);
  const int32_t pixel_bytes = job.input.view->pixel_bytes;
  const auto slots = static_cast<int32_t>(job.scratch.size() / kSlotBytes);
  const auto* const all_scales = reinterpret_cast<const Scales*>(job.weights.data());
  const auto* const all_weights =
      reinterpret_cast<const int8_t*>(all_scales + 2 * divide_up(channels, kGroup));
  const MultiplyPairs multiply = pairs_kernel(chunks);

  Run run(job);
  Pairs pairs;
  pairs.sums = run.sums;
  pairs.step = 2 * pixel_bytes - chunks * kChunk;
  pairs.quad_bytes = chunks * kQuadChunk;
  Cursor input(job.input, job.input_first);
  Cursor output(job.output, job.first);
  for (int32_t left = job.end - job.first;;) {
    const int32_t pixels = std::min({left, slots, input.run(), output.run()});
    const int32_t most = slots / pixels * kGroup;
    run.pixels = pixels;
    pairs.first = input.get();
    pairs.second = input.get() + pixel_bytes;
    pairs.sum_bytes = (pixels & ~1) * sizeof(Sums);
    pairs.gap_bytes = (pixels & 1) * sizeof(Sums);
    pairs.weights = all_weights;
    const Scales* scales = all_scales;
    for (int32_t first = 0; first < channels; first += most) {
      const int32_t count = std::min(most, channels - first);
      const int32_t quads = 2 * divide_up(count, kGroup);
      pairs.end = run.sums + quads * pixels;
      if (pixels > 1) multiply(pairs);
      if (pixels & 1) {
        multiply_one(input.get() + (pixels - 1) * pixel_bytes, pairs.weights, chunks,
                     run.sums + pixels - 1, pixels, quads);
      }
      finish(run, scales, output.get() + first, count);
      scales += quads;
      pairs.weights += quads * pairs.quad_bytes;
    }
    left -= pixels;
    if (left == 0) return;
    input.advance(pixels), output.advance(pixels);
  }
}

}  // namespace ocelli::nn::helium
#endif
