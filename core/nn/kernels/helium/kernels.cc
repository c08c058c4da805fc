#include "core/nn/kernels/helium/kernels.h"

#if defined(__ARM_FEATURE_MVE)
#include "core/nn/kernels/helium/finish.h"
#include "core/nn/kernels/portable/kernels.h"

namespace ocelli::nn::helium {
namespace {

// A Rescale, ready for vectors.
class Rescaler {
 public:
  explicit Rescaler(Rescale by)
      : up_(std::max<int32_t>(by.shift, 0)),
        multiplier_(by.multiplier),
        down_(vdupq_n_s32(by.shift - up_)) {}

  int32x4_t operator()(int32x4_t x) const {
    return shift_down(vqrdmulhq_n_s32(vshlq_r_s32(x, up_), multiplier_), down_);
  }

 private:
  int32_t up_, multiplier_;
  int32x4_t down_;
};

// Stores make(i, lanes) for every four elements, which still lack their zero point.
template <typename Make>
void finish_each(const reference::OutputRange& range, int8_t* output, int32_t count, Make make) {
  const int32_t zero_point = range.zero_point;
  const int32x4_t least = vdupq_n_s32(range.min), most = vdupq_n_s32(range.max);
#pragma GCC unroll 1
  for (int32_t i = 0; count > 0; count -= kQuad, i += kQuad) {
    const mve_pred16_t lanes = vctp32q(count);
    const int32x4_t x = vaddq_n_s32(make(i, lanes), zero_point);
    vstrbq_p_s32(output + i, vminq_s32(vmaxq_s32(x, least), most), lanes);
  }
}

// add_term(), which has no shift up of its own.
class Term {
 public:
  explicit Term(const reference::AddOperand& operand)
      : zero_point_(operand.zero_point),
        multiplier_(operand.to_sum.multiplier),
        down_(vdupq_n_s32(operand.to_sum.shift)) {}

  int32x4_t operator()(int32x4_t x) const {
    x = vshlq_n_s32(vsubq_n_s32(x, zero_point_), reference::AddOperand::kSpareBits);
    return shift_down(vqrdmulhq_n_s32(x, multiplier_), down_);
  }

 private:
  int32_t zero_point_, multiplier_;
  int32x4_t down_;
};

void add(const reference::AddParameters& p, const int8_t* a, const int8_t* b, int8_t* output,
         int32_t count) {
  const Term first(p.a), second(p.b);
  const Rescaler to_output(p.to_output);
  finish_each(p.output, output, count, [&](int32_t i, mve_pred16_t lanes) {
    return to_output(
        vaddq_s32(first(vldrbq_z_s32(a + i, lanes)), second(vldrbq_z_s32(b + i, lanes))));
  });
}

void linear_sum(const LinearSum& sum, const int8_t* a, const int8_t* b, int8_t* output,
                int32_t count) {
  const LinearSum local = sum;
#pragma GCC unroll 1
  for (; count > 0; count -= kQuad, a += kQuad, b += kQuad, output += kQuad) {
    const mve_pred16_t lanes = vctp32q(count);
    const int32x4_t first =
        vmlasq_n_s32(vldrbq_z_s32(a, lanes), vdupq_n_s32(local.a), local.offset);
    const int32x4_t both = vmlaq_n_s32(first, vldrbq_z_s32(b, lanes), local.b);
    const int32x4_t x = vshlq_r_s32(both, -local.shift);
    vstrbq_p_s32(output, vminq_s32(vmaxq_s32(x, vdupq_n_s32(INT8_MIN)), vdupq_n_s32(INT8_MAX)),
                 lanes);
  }
}

void mul(const reference::MulParameters& p, const int8_t* a, const int8_t* b, int8_t* output,
         int32_t count) {
  const int32_t a_zero_point = p.a_zero_point, b_zero_point = p.b_zero_point;
  const Rescaler to_output(p.to_output);
  finish_each(p.output, output, count, [&](int32_t i, mve_pred16_t lanes) {
    return to_output(vmulq_s32(vsubq_n_s32(vldrbq_z_s32(a + i, lanes), a_zero_point),
                               vsubq_n_s32(vldrbq_z_s32(b + i, lanes), b_zero_point)));
  });
}

void maximum(const int8_t* a, const int8_t* b, int8_t* output, int32_t count) {
#pragma GCC unroll 1
  for (; count > 0; count -= kChunk, a += kChunk, b += kChunk, output += kChunk) {
    const mve_pred16_t lanes = vctp8q(count);
    vstrbq_p_s8(output, vmaxq_s8(vldrbq_z_s8(a, lanes), vldrbq_z_s8(b, lanes)), lanes);
  }
}

void look_up(const int8_t* table, const int8_t* input, int8_t* output, int32_t count) {
#pragma GCC unroll 1
  for (; count > 0; count -= kChunk, input += kChunk, output += kChunk) {
    const mve_pred16_t lanes = vctp8q(count);
    const uint8x16_t bits = vreinterpretq_u8_s8(vldrbq_z_s8(input, lanes));
    vstrbq_p_s8(output, vldrbq_gather_offset_z_s8(table, bits, lanes), lanes);
  }
}

#if __ARM_FEATURE_MVE & 2
// Helium cannot divide. One correction of a product with the reciprocal brings it within an ulp of
// the quotient, and a second then rounds it correctly (Markstein, 1990). Helium also flushes
// subnormals, which makes no difference unless the scale is extreme.
void quantize(const reference::QuantizeParameters& p, const float* input, int8_t* output,
              int32_t count) {
  if (p.scale < 1e-18F || p.scale > 1e18F) return portable::quantize(p, input, output, count);
  constexpr int32_t kInfinityBits = 0x7F800000;
  const float scale = p.scale, reciprocal = 1 / scale;
  const float32x4_t far = vdupq_n_f32(512 * scale);
  finish_each(p.range, output, count, [&](int32_t i, mve_pred16_t lanes) {
    // NaN becomes 0.
    const float32x4_t raw = vldrwq_z_f32(input + i, lanes);
    const mve_pred16_t is_number =
        vcmpleq_n_s32(vreinterpretq_s32_f32(vabsq_f32(raw)), kInfinityBits);
    const float32x4_t number = vpselq_f32(raw, vdupq_n_f32(0), is_number);
    const float32x4_t x = vminnmq_f32(vmaxnmq_f32(number, vnegq_f32(far)), far);
    float32x4_t quotient = vmulq_n_f32(x, reciprocal);
#pragma GCC unroll 2
    for (int turn = 0; turn < 2; ++turn) {
      quotient = vfmaq_n_f32(quotient, vfmaq_n_f32(x, quotient, -scale), reciprocal);
    }
    return vcvtaq_s32_f32(quotient);
  });
}
#else
using portable::quantize;
#endif

// A depthwise layer reads its input as it is.
bool accepts_stage(const FilterJob& /*job*/) { return false; }

}  // namespace

const KernelSet kKernels = {accepts_matmul, matmul, accepts_stage, nullptr, accepts_depthwise,
                            depthwise,      add,    mul,           maximum, look_up,
                            quantize,       false,  linear_sum};

}  // namespace ocelli::nn::helium

const ocelli::nn::KernelSet* ocelli::nn::helium_kernels() { return &helium::kKernels; }
#else
const ocelli::nn::KernelSet* ocelli::nn::helium_kernels() { return nullptr; }
#endif
