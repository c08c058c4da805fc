// Takes one frame to boxes, as a camera would.
#include "boards/qemu/detect_job.h"
#include "boards/qemu/machine.h"
#include "core/vision/detector.h"

namespace ocelli::qemu {

Status run(Span<const uint8_t> input) {
  const auto& job = *reinterpret_cast<const DetectJob*>(input.data());
  const Span<const uint8_t> plan_bytes = input.subspan(sizeof job, job.plan_bytes);
  nn::Plan plan;
  OCELLI_TRY(nn::Plan::load(plan_bytes, plan));

  const Span<uint8_t> memory = free_memory();
  const size_t arena_bytes = (plan.arena_bytes() + 3) / 4 * 4;
  if (arena_bytes > memory.size())
    return OCELLI_ERROR(kNoRoom, "the frame leaves no room for the model");
  const Span<Detection> detections(reinterpret_cast<Detection*>(memory.data() + arena_bytes),
                                   (memory.size() - arena_bytes) / sizeof(Detection));
  nn::Executor executor;
  OCELLI_TRY(executor.init(plan, memory.first(arena_bytes)));
  vision::Detector detector;
  OCELLI_TRY(detector.init(plan, executor));

  empty_caches();
  begin_region();
  executor.run();
  end_region();

  const ImageView image = {
      plan_bytes.end(), static_cast<int>(job.width),  static_cast<int>(job.height),
      job.format,       static_cast<int>(job.stride), job.rotation};
  place_in_psram({plan_bytes.end(), static_cast<size_t>(input.end() - plan_bytes.end())});
  empty_caches();
  paint_stack();
  begin_region();
  const Status status = detector.detect(image, job.options, detections);
  end_region();
  const size_t stack_bytes = stack_used();
  OCELLI_TRY(status);

  const Pipeline& result = detector.pipeline();
  if (result.overflowed())
    return OCELLI_ERROR(kNoRoom, "the frame leaves no room for its detections");
  const DetectAnswer answer = {result.grid(), arena_bytes + sizeof detector + stack_bytes};
  write_output(&answer, sizeof answer);
  write_output(result.detections().data(), result.detections().size() * sizeof(Detection));
  return {};
}

}  // namespace ocelli::qemu
