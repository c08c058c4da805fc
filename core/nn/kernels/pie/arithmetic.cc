// A LinearSum is exact as it is. For other sums and for products, the vector unit makes an estimate
// that is surely not too high and one that is surely not too low. They nearly always agree, and
// the reference settles the elements where they do not.
#include "core/nn/kernels/pie/arithmetic.h"

#if OCELLI_PIE

#include "core/nn/kernels/portable/kernels.h"

asm(R"(
  # a2, a3 inputs, a4 output, a5 eights, a6 a vector of digits, a7 the last shift
  ocelli_begin ocelli_pie_linear_sum
    ld.qr q7, a6, 0
    addi a6, a6, 12
    ee.vldbc.16 q6, a6
    movi a8, 16
    movi a9, 0
    ee.vld.l.64.ip q2, a2, 8
    ee.vld.l.64.ip q3, a3, 8
    loop a5, 1f
      ee.zero.q q0
      ee.vzip.8 q0, q2
      ee.zero.q q1
      ee.vzip.8 q1, q3
      ee.zero.qacc
      ee.vsmulas.s16.qacc q0, q7, 0
      ee.vsmulas.s16.qacc q1, q7, 2
      ee.vsmulas.s16.qacc q6, q7, 4
      ee.vld.l.64.ip q2, a2, 8
      ee.srcmb.s16.qacc q4, a8, 0
      ee.vsmulas.s16.qacc q0, q7, 1
      ee.vsmulas.s16.qacc q1, q7, 3
      ee.vsmulas.s16.qacc q6, q7, 5
      ee.vld.l.64.ip q3, a3, 8
      ee.srcmb.s16.qacc q4, a7, 0
      ee.srcmb.s8.qacc q4, a9, 0
      ee.vunzip.8 q4, q5
      ee.vst.l.64.ip q4, a4, 8
1:
  ocelli_end

  # a2, a3 inputs, a4 output, a5 eights, a6 the ProductConstants, a7 the shift
  .macro ocelli_centred inputs, source
    ee.vld.l.64.ip q2, \source, 8
    ee.zero.q \inputs
    ee.vzip.8 \inputs, q2
    ee.vmul.s16 \inputs, \inputs, q6
  .endm
  ocelli_begin ocelli_pie_product
    ee.vld.128.ip q7, a6, 0
    .irp constant, q3, q4, q5, q6
      ee.vldbc.16 \constant, a6
      addi a6, a6, 2
    .endr
    ssai 15
    movi a9, 0
    movi a10, 14
    loop a5, 1f
      ocelli_centred q1, a3
      ocelli_centred q0, a2
      ee.vsubs.s16 q1, q1, q4
      ee.vmul.s16 q1, q1, q5
      ee.vsubs.s16 q0, q0, q3
      ee.zero.qacc
      ee.vsmulas.s16.qacc q6, q7, 4
      ee.vmulas.s16.qacc q0, q1
      ee.srcmb.s16.qacc q0, a7, 0
      ee.vsmulas.s16.qacc q6, q7, 5
      ee.srcmb.s16.qacc q0, a10, 0
      ee.srcmb.s8.qacc q0, a9, 0
      ee.vunzip.8 q0, q1
      ee.vst.l.64.ip q0, a4, 8
1:
  ocelli_end
)");

namespace ocelli::nn::pie {

struct alignas(kVectorBytes) ProductConstants {
  int16_t a_zero_point, b_zero_point;  // times 128
  int16_t multiplier;                  // its top 15 bits
  int16_t unit;                        // 2^14, which the next two are multiplied by
  int16_t rounding, output_zero_point;
};

extern "C" {
void ocelli_pie_linear_sum(const int8_t* a, const int8_t* b, int8_t* output, int32_t eights,
                           const int16_t* digits, int32_t shift);
void ocelli_pie_product(const int8_t* a, const int8_t* b, int8_t* output, int32_t eights,
                        const ProductConstants* constants, int32_t shift);
}

namespace {

// Each term is 256 times too large, and each factor is two signed digits of 16 bits.
class Digits {
 public:
  explicit Digits(const LinearSum& sum) : shift_(sum.shift) {
    int16_t* digit = digits_;
    for (const int32_t factor : {sum.a, sum.b, sum.offset}) {
      fits_ = fits_ && factor <= INT32_MAX - 0x8000;
      *digit++ = static_cast<int16_t>(factor);
      *digit++ = static_cast<int16_t>((factor + 0x8000U) >> 16);
    }
  }

  bool fit() const { return fits_ && shift_ >= 16; }

  void operator()(const int8_t* a, const int8_t* b, int8_t* output, int32_t count) const {
    ocelli_pie_linear_sum(a, b, output, count / kLanes, digits_, shift_ - 8);
  }

 private:
  alignas(kVectorBytes) int16_t digits_[kLanes] = {0, 0, 0, 0, 0, 0, 256};
  int32_t shift_;
  bool fits_ = true;
};

struct Product {
  ProductConstants constants;
  int32_t shift;

  void operator()(const int8_t* a, const int8_t* b, int8_t* output, int32_t count) const {
    ocelli_pie_product(a, b, output, count / kLanes, &constants, shift);
  }
};

// Returns how many elements it has done. `output` may be `a`.
template <typename Estimate, typename Exact>
int32_t between(const Estimate& low, const Estimate& high, Exact exact, const int8_t* a,
                const int8_t* b, int8_t* output, int32_t count) {
  using Four [[gnu::may_alias]] = uint32_t;
  constexpr int32_t kPiece = 256;
  alignas(kVectorBytes) Four least[kPiece / 4], most[kPiece / 4];
  const int32_t all = in_vectors(a, b, output, count);
  for (int32_t first = 0; first < all; first += kPiece) {
    const int32_t piece = std::min(kPiece, all - first);
    low(a + first, b + first, reinterpret_cast<int8_t*>(least), piece);
    high(a + first, b + first, reinterpret_cast<int8_t*>(most), piece);
    for (int32_t i = 0, at = first; i < piece / 4; ++i, at += 4) {
      uint32_t four = least[i];
      for (uint32_t doubt = four ^ most[i], byte = 0; doubt != 0; doubt >>= 8, ++byte) {
        if ((doubt & 0xFF) == 0) continue;
        const auto right = static_cast<uint8_t>(exact(a[at + byte], b[at + byte]));
        four = (four & ~(0xFFU << 8 * byte)) | uint32_t{right} << 8 * byte;
      }
      *reinterpret_cast<Four*>(output + at) = four;
    }
  }
  return all;
}

bool is_int8(int32_t zero_point) { return zero_point >= INT8_MIN && zero_point <= INT8_MAX; }

bool is_whole(const reference::OutputRange& range) {
  return range.min == INT8_MIN && range.max == INT8_MAX && is_int8(range.zero_point);
}

}  // namespace

void linear_sum(const LinearSum& sum, const int8_t* a, const int8_t* b, int8_t* output,
                int32_t count) {
  const Digits digits(sum);
  const int32_t done = digits.fit() ? in_vectors(a, b, output, count) : 0;
  if (done > 0) digits(a, b, output, done);
  if (done < count) portable::linear_sum(sum, a + done, b + done, output + done, count - done);
}

void add(const reference::AddParameters& p, const int8_t* a, const int8_t* b, int8_t* output,
         int32_t count) {
  // In units of 2^-20 of an output step. Each slope is within 2 of the truth and multiplies at most
  // 255, and with this shift TFLite's own roundings come to less than 64.
  constexpr int32_t kBits = 20, kDoubt = 1100, kSteepest = 4 << kBits, kLargestShift = -16;
  int32_t done = 0;
  if (is_whole(p.output) && is_int8(p.a.zero_point) && is_int8(p.b.zero_point) &&
      p.to_output.shift <= kLargestShift) {
    const auto slope = [&](const reference::AddOperand& operand) {
      const int32_t shift =
          31 - reference::AddOperand::kSpareBits - kBits - p.to_output.shift - operand.to_sum.shift;
      const int64_t product = high_multiply(operand.to_sum.multiplier, p.to_output.multiplier);
      return product >> std::min<int32_t>(shift, 63);
    };
    const int64_t slope_a = slope(p.a), slope_b = slope(p.b);
    if (std::max(slope_a, slope_b) <= kSteepest) {
      const auto line = [&](int32_t lift) {
        const auto x = static_cast<int32_t>(slope_a), y = static_cast<int32_t>(slope_b);
        const int32_t middle = (2 * p.output.zero_point + 1) * (1 << (kBits - 1));
        return Digits({x, y, middle - x * p.a.zero_point - y * p.b.zero_point + lift, kBits});
      };
      const auto exact = [&](int8_t x, int8_t y) { return reference::add(p, x, y); };
      done = between(line(-kDoubt), line(kDoubt), exact, a, b, output, count);
    }
  }
  if (done < count) portable::add(p, a + done, b + done, output + done, count - done);
}

void mul(const reference::MulParameters& p, const int8_t* a, const int8_t* b, int8_t* output,
         int32_t count) {
  // QACC gets the product times half the multiplier's top 15 bits. In units of 2^14, dropping the
  // other bits loses under 2, rounding one factor down moves it by under 2, and TFLite's roundings
  // by 1.5. It is shifted in two parts, with the zero point added between them.
  constexpr int32_t kUnitBits = 14, kDoubt = 6;
  const int32_t shift = -p.to_output.shift;
  int32_t done = 0;
  if (is_whole(p.output) && is_int8(p.a_zero_point) && is_int8(p.b_zero_point) && shift >= 1 &&
      shift <= kUnitBits) {
    const auto product = [&](int32_t lift) {
      const auto half = [](int32_t value) { return static_cast<int16_t>(value); };
      return Product{{half(128 * p.a_zero_point), half(128 * p.b_zero_point),
                      half(p.to_output.multiplier >> 16), 1 << kUnitBits,
                      half((1 << (shift - 1)) + lift), half(p.output.zero_point)},
                     shift};
    };
    const auto exact = [&](int8_t x, int8_t y) { return reference::mul(p, x, y); };
    done = between(product(-kDoubt), product(kDoubt), exact, a, b, output, count);
  }
  if (done < count) portable::mul(p, a + done, b + done, output + done, count - done);
}

}  // namespace ocelli::nn::pie

#endif
