// Four lanes, which any 64-bit processor has.
#include "host/train/cpu/kernels_for.h"

namespace ocelli::train::cpu {
namespace {

using Floats [[gnu::vector_size(16)]] = float;
using Words [[gnu::vector_size(16)]] = uint32_t;
using Halves [[gnu::vector_size(8)]] = uint16_t;

struct Portable : Float32Isa<Floats, Words, Halves> {};

}  // namespace

const Kernels kPortableKernels = KernelsFor<Portable>::kKernels;

}  // namespace ocelli::train::cpu
