#include "core/nn/kernels/kernel_set.h"

#include "core/nn/kernel_list.h"

namespace ocelli::nn {

const KernelSet* find_kernels(KernelSetId set) {
  using Id = KernelSetId;
#define OCELLI_ROW(id, name, sources)                                                \
  static_assert(kernel::of(Id::id) < kernel::kPortableMatmul);                       \
  if constexpr (Id::id == Id::kPortable || kLinkedKernels.has(kernel::of(Id::id))) { \
    if (set == Id::id) return name##_kernels();                                      \
  }
  OCELLI_KERNEL_SETS(OCELLI_ROW)
#undef OCELLI_ROW
  return nullptr;
}

}  // namespace ocelli::nn
