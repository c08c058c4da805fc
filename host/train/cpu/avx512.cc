// Sixteen lanes, with matrix products in bfloat16. The build gives this file -mavx512bf16.
#if defined(__x86_64__)
#include <immintrin.h>

#include "host/train/cpu/kernels_for.h"

namespace ocelli::train::cpu {
namespace {

struct Avx512 {
  using Vector [[gnu::vector_size(64)]] = float;
  using Words [[gnu::vector_size(64)]] = uint32_t;
  static constexpr int kLanes = 16, kDepth = 2, kRows = 8;

  static Vector widen(const uint16_t* from) {
    const __m256i halves = _mm256_load_si256(reinterpret_cast<const __m256i*>(from));
    return reinterpret_cast<Vector>(
        reinterpret_cast<Words>(_mm512_maskz_cvtepu16_epi32(0xFFFF, halves)) << 16);
  }
  static void narrow(Vector value, uint16_t* to) {
    _mm256_store_si256(reinterpret_cast<__m256i*>(to),
                       reinterpret_cast<__m256i>(_mm512_cvtneps_pbh(value)));
  }

  template <typename Bits, typename Floats>
  static Floats pair_of(Floats low, Floats high) {
    const auto rounded = [](Floats value) { return __builtin_bit_cast(Bits, value) + 0x8000; };
    return __builtin_bit_cast(Floats, rounded(low) >> 16 | (rounded(high) & 0xFFFF0000));
  }
  static float pack(float value, float next) { return pair_of<uint32_t>(value, next); }
  static Vector pack(const Vector* values, int stride) {
    return pair_of<Words>(values[0], values[stride]);
  }
  static Vector broadcast(const float* word) { return _mm512_set1_ps(*word); }
  static Vector dot(Vector sum, Vector a, Vector b) {
    return _mm512_dpbf16_ps(sum, reinterpret_cast<__m512bh>(a), reinterpret_cast<__m512bh>(b));
  }
};

}  // namespace

const Kernels kAvx512Kernels = KernelsFor<Avx512>::kKernels;

}  // namespace ocelli::train::cpu
#endif
