// Eight lanes. The build gives this file -mavx2 -mfma.
#if defined(__x86_64__)
#include "host/train/cpu/kernels_for.h"

namespace ocelli::train::cpu {
namespace {

using Floats [[gnu::vector_size(32)]] = float;
using Words [[gnu::vector_size(32)]] = uint32_t;
using Halves [[gnu::vector_size(16)]] = uint16_t;

struct Avx2 : Float32Isa<Floats, Words, Halves> {};

}  // namespace

const Kernels kAvx2Kernels = KernelsFor<Avx2>::kKernels;

}  // namespace ocelli::train::cpu
#endif
