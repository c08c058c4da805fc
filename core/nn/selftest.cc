#include "core/nn/selftest.h"

#include "core/base/bytes.h"

namespace ocelli::nn {
namespace {

constexpr uint32_t mix(uint32_t state, uint32_t value) {
  state = (state ^ value) * 0x9E3779B1U;
  return state ^ state >> 15;
}

// Blocks of 8 by 8 pixels under a finer grain, since a network averages plain noise away and its
// later layers would see next to nothing. Floats lie between -1 and 1.
void fill_row(const TensorInfo& tensor, int y, void* destination) {
  auto* to = static_cast<uint8_t*>(destination);
  for (int32_t x = 0; x < tensor.width; ++x) {
    for (int32_t c = 0; c < tensor.channels; ++c, to += element_bytes(tensor.type)) {
      const uint32_t block = mix(mix(mix(1, y / 8), x / 8), c), grain = mix(mix(block, y), x);
      const auto level = static_cast<int8_t>(block >> 24 ^ grain >> 27);
      if (tensor.type == ElementType::kFloat32) {
        store(to, level / 128.F);
      } else if (tensor.type == ElementType::kInt32) {
        store<int32_t>(to, level);
      } else {
        *to = level;
      }
    }
  }
}

}  // namespace

SelfTestVector run_self_test(const Plan& plan, Executor& executor, void (*between_steps)()) {
  for (int i = 1; i < plan.input_count(); ++i) {
    const TensorInfo& tensor = plan.input(i);
    for (int y = 0; y < tensor.height; ++y) {
      fill_row(tensor, i * tensor.height + y, &executor.input(i)[y * tensor.row_bytes()]);
    }
  }
  TensorInfo first = plan.input(0);
  const auto fill = [](void* tensor, int y, void* destination) {
    fill_row(*static_cast<const TensorInfo*>(tensor), y, destination);
  };
  for (executor.start({fill, &first}); executor.step();) {
    if (between_steps != nullptr) between_steps();
  }
  uint32_t digest = 1;
  for (int i = 0; i < plan.output_count(); ++i) {
    for (const uint8_t byte : executor.output(i)) digest = mix(digest, byte);
  }
  return {SelfTestVector::kMagic, digest};
}

Status check_self_test(Span<const uint8_t> bytes, const Plan& plan, Executor& executor,
                       void (*between_steps)()) {
  const Span<const uint8_t> rest = bytes.subspan(load<PlanHeader>(plan.data()).bytes);
  const auto expected =
      rest.size() < sizeof(SelfTestVector) ? SelfTestVector{} : load<SelfTestVector>(rest.data());
  if (expected.magic != SelfTestVector::kMagic) {
    return OCELLI_ERROR(kUnsupported,
                        "the plan carries no self-test vector; `ocelli export` adds one");
  }
  if (run_self_test(plan, executor, between_steps).digest == expected.digest) return {};
  return OCELLI_ERROR(
      kSelfTestFailed,
      "the self-test failed: this build does not give the exporting computer's bytes. Check the "
      "compiler's flags, the stack's size, and that nothing else writes to the arena");
}

size_t find_fallback(Span<const uint8_t> bytes) {
  if (bytes.size() < sizeof(PlanHeader)) return 0;
  const uint64_t start = round_up(
      int64_t{sizeof(SelfTestVector)} + load<PlanHeader>(bytes.data()).bytes, kFallbackAlignment);
  const bool found = start + sizeof(PlanHeader) <= bytes.size() &&
                     load<PlanHeader>(&bytes[start]).magic == kPlanMagic;
  return found ? start : 0;
}

}  // namespace ocelli::nn
