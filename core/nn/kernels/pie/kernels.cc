// Kernels for the vector unit of the ESP32-S3. Those for single elements take whole vectors where
// the addresses allow, and leave the rest to the portable set.
#include "core/nn/kernels/pie/arithmetic.h"
#include "core/nn/kernels/pie/groups.h"

#if OCELLI_PIE

#include "core/nn/kernels/portable/kernels.h"

asm(R"(
  # a2, a3 inputs, a4 output, a5 eights
  ocelli_begin ocelli_pie_maximum
    ee.vld.l.64.ip q0, a2, 8
    ee.vld.l.64.ip q1, a3, 8
    loop a5, 1f
      ee.vmax.s8 q2, q0, q1
      ee.vld.l.64.ip q0, a2, 8
      ee.vld.l.64.ip q1, a3, 8
      ee.vst.l.64.ip q2, a4, 8
1:
  ocelli_end

  # a2 table, a3 input, a4 output, a5 fours
  ocelli_begin ocelli_pie_look_up
    loopnez a5, 1f
      l8ui a6, a3, 0
      l8ui a7, a3, 1
      l8ui a8, a3, 2
      l8ui a9, a3, 3
      .irp index, a6, a7, a8, a9
        add \index, \index, a2
      .endr
      .irp index, a6, a7, a8, a9
        l8ui \index, \index, 0
      .endr
      s8i a6, a4, 0
      s8i a7, a4, 1
      s8i a8, a4, 2
      s8i a9, a4, 3
      addi a3, a3, 4
      addi a4, a4, 4
1:
  ocelli_end

  # a2 table, a3 input, a4 output, a5 sixteens, a6 room for 256 words. The unit can look up only
  # words, so each entry first becomes the low byte of one.
  ocelli_begin ocelli_pie_look_up_by_words
    ee.ld.128.usar.ip q0, a2, 16
    ee.vld.128.ip q1, a2, 16
    mov a7, a6
    movi a8, 16
    loop a8, 1f
      ee.src.q.qup q2, q0, q1
      ee.vld.128.ip q1, a2, 16
      ee.vzip.8 q2, q4
      ee.vzip.16 q2, q3
      ee.vzip.16 q4, q5
      .irp words, q2, q3, q4, q5
        ee.vst.128.ip \words, a7, 16
      .endr
1:  loop a5, 2f
      ee.vld.l.64.ip q0, a3, 8
      ee.vld.h.64.ip q0, a3, 8
      ee.zero.q q1
      ee.vzip.8 q0, q1
      .irp lane, 0, 1, 2, 3
        ee.ldxq.32 q2, q0, a6, \lane, \lane
        ee.ldxq.32 q3, q0, a6, \lane, \lane+4
        ee.ldxq.32 q4, q1, a6, \lane, \lane
        ee.ldxq.32 q5, q1, a6, \lane, \lane+4
      .endr
      ee.vunzip.16 q2, q3
      ee.vunzip.16 q4, q5
      ee.vunzip.8 q2, q4
      ee.vst.l.64.ip q2, a4, 8
      ee.vst.h.64.ip q2, a4, 8
2:
  ocelli_end

  # a2 input, a3 output, a4 count, a5 an Estimate. Returns how many are left at the first doubt.
  ocelli_begin ocelli_pie_quantize
    lsi f0, a5, 0
    l32i a6, a5, 4
    l32i a7, a5, 8
    l32i a11, a5, 12
    lsi f1, a2, 0
    mul.s f2, f1, f0
    add a5, a3, a4
    loop a4, 1f
      lsi f1, a2, 4
      trunc.s a8, f2, 15
      mul.s f2, f1, f0
      add a9, a8, a11
      abs a8, a8
      extui a10, a9, 4, 12
      extui a8, a8, 26, 6
      srai a9, a9, 16
      max a9, a9, a6
      min a9, a9, a7
      beqz a10, 2f
      bnez a8, 2f
      s8i a9, a3, 0
      addi a2, a2, 4
      addi a3, a3, 1
1:
2:  sub a2, a5, a3
  ocelli_end
)");

namespace ocelli::nn::pie {

struct Estimate {
  float factor;  // twice the reciprocal, since `trunc.s` scales by 2^15 at most
  int32_t least, most;
  int32_t offset;  // with 16 fractional bits
};

extern "C" {
int32_t ocelli_pie_quantize(const float* input, int8_t* output, int32_t count, const Estimate*);
void ocelli_pie_maximum(const int8_t* a, const int8_t* b, int8_t* output, int32_t eights);
void ocelli_pie_look_up(const int8_t* table, const int8_t* input, int8_t* output, int32_t fours);
void ocelli_pie_look_up_by_words(const int8_t* table, const int8_t* input, int8_t* output,
                                 int32_t sixteens, uint32_t* words);
}

namespace {

void maximum(const int8_t* a, const int8_t* b, int8_t* output, int32_t count) {
  const int32_t done = in_vectors(a, b, output, count);
  if (done > 0) ocelli_pie_maximum(a, b, output, done / kLanes);
  if (done < count) portable::maximum(a + done, b + done, output + done, count - done);
}

void look_up(const int8_t* table, const int8_t* input, int8_t* output, int32_t count) {
  constexpr int32_t kLeastWorthSpreading = 96;  // elements, for which that saves its 170 cycles
  if (in_vectors(input, input, output, count) >= kLeastWorthSpreading) {
    alignas(kVectorBytes) uint32_t words[256];
    const int32_t done = count & -kVectorBytes;
    ocelli_pie_look_up_by_words(table, input, output, done / kVectorBytes, words);
    input += done, output += done, count -= done;
  }
  ocelli_pie_look_up(table, input, output, count / 4);
  for (int32_t i = count & -4; i < count; ++i) output[i] = table[static_cast<uint8_t>(input[i])];
}

// Division is slow, and a product with the reciprocal is within 2^-14 of any quotient that does
// not saturate. Only elements near a tie, above 2^10 or not numbers are divided.
void quantize(const reference::QuantizeParameters& p, const float* input, int8_t* output,
              int32_t count) {
  constexpr int32_t kOne = 1 << 16, kDoubt = kOne >> 13;
  const bool has_reciprocal = p.scale > 0x1p-100F && p.scale < 0x1p100F;
  if (!has_reciprocal) {
    return portable::quantize(p, input, output, count);
  }
  const Estimate estimate{2 / p.scale, p.range.min, p.range.max,
                          p.range.zero_point * kOne + kOne / 2 + kDoubt};
  for (int32_t at = 0; at < count; ++at) {
    at = count - ocelli_pie_quantize(input + at, output + at, count - at, &estimate);
    if (at < count) output[at] = reference::quantize(p, input[at]);
  }
}

// A depthwise layer reads its input as it is.
bool accepts_stage(const FilterJob& /*job*/) { return false; }

constexpr KernelSet kKernels = {accepts_matmul, matmul, accepts_stage, nullptr, accepts_depthwise,
                                depthwise,      add,    mul,           maximum, look_up,
                                quantize,       true,   linear_sum};

}  // namespace
}  // namespace ocelli::nn::pie

const ocelli::nn::KernelSet* ocelli::nn::pie_kernels() { return &pie::kKernels; }
#else
const ocelli::nn::KernelSet* ocelli::nn::pie_kernels() { return nullptr; }
#endif
