// The part of ocelli.h for plans and raw tensors.
#include "core/api/handles.h"
#include "core/nn/selftest.h"

using namespace ocelli;
using namespace ocelli::api;

namespace {

static_assert(OCELLI_FLOAT32 == static_cast<int>(nn::ElementType::kFloat32));

struct Engine {
  nn::Plan plan;  // not loaded unless init succeeded
  nn::Executor executor;
};

bool is_index(int32_t index, int count) { return index >= 0 && index < count; }

ocelli_tensor to_tensor(const nn::TensorInfo& info) {
  return {static_cast<int32_t>(info.type),
          info.height,
          info.width,
          info.channels,
          info.scale,
          info.zero_point,
          info.bytes()};
}

}  // namespace

ocelli_error ocelli_plan_load(ocelli_plan* plan, const void* bytes, size_t size) {
  return to_error(nn::Plan::load({static_cast<const uint8_t*>(bytes), bytes != nullptr ? size : 0},
                                 create<nn::Plan>(plan)));
}

ocelli_plan_info ocelli_plan_describe(const ocelli_plan* plan) {
  const nn::Plan& loaded = inside<nn::Plan>(plan);
  return {loaded.arena_bytes(),  loaded.fast_bytes(),  loaded.input_count(),
          loaded.output_count(), loaded.layer_count(), loaded.streams_input()};
}

ocelli_tensor ocelli_plan_input(const ocelli_plan* plan, int32_t index) {
  const nn::Plan& loaded = inside<nn::Plan>(plan);
  return is_index(index, loaded.input_count()) ? to_tensor(loaded.input(index)) : ocelli_tensor{};
}

ocelli_tensor ocelli_plan_output(const ocelli_plan* plan, int32_t index) {
  const nn::Plan& loaded = inside<nn::Plan>(plan);
  return is_index(index, loaded.output_count()) ? to_tensor(loaded.output(index)) : ocelli_tensor{};
}

ocelli_error ocelli_self_test(const void* bytes, size_t size, const ocelli_memory* memory,
                              void (*between_steps)()) {
  ocelli_plan plan;
  if (const ocelli_error error = ocelli_plan_load(&plan, bytes, size)) return error;
  nn::Executor executor;
  if (const ocelli_error error = to_error(init_executor(executor, &plan, memory))) return error;
  return to_error(nn::check_self_test({static_cast<const uint8_t*>(bytes), size},
                                      inside<nn::Plan>(&plan), executor, between_steps));
}

size_t ocelli_plan_fallback(const void* bytes, size_t size) {
  return nn::find_fallback({static_cast<const uint8_t*>(bytes), size});
}

ocelli_error ocelli_engine_init(ocelli_engine* engine, const ocelli_plan* plan,
                                const ocelli_memory* memory) {
  Engine& state = create<Engine>(engine);
  const Status status = init_executor(state.executor, plan, memory);
  if (status.ok()) state.plan = inside<nn::Plan>(plan);
  return to_error(status);
}

void* ocelli_engine_input(ocelli_engine* engine, int32_t index) {
  const Engine& state = inside<Engine>(engine);
  if (!is_index(index, state.plan.input_count())) return nullptr;
  const Span<uint8_t> tensor = state.executor.input(index);
  return tensor.empty() ? nullptr : tensor.data();
}

const void* ocelli_engine_output(const ocelli_engine* engine, int32_t index) {
  const Engine& state = inside<Engine>(engine);
  return is_index(index, state.plan.output_count()) ? state.executor.output(index).data() : nullptr;
}

ocelli_error ocelli_engine_start(ocelli_engine* engine, ocelli_row_source rows, void* context) {
  Engine& state = inside<Engine>(engine);
  if (!state.plan.loaded())
    return to_error(OCELLI_ERROR(kWrongState, "the engine has not been initialised"));
  if (rows == nullptr && state.plan.streams_input()) {
    return to_error(
        OCELLI_ERROR(kInvalidArgument, "the plan streams its input, so it needs a row source"));
  }
  state.executor.start({rows, context});
  return nullptr;
}

bool ocelli_engine_step(ocelli_engine* engine) { return inside<Engine>(engine).executor.step(); }

ocelli_error ocelli_engine_run(ocelli_engine* engine, ocelli_row_source rows, void* context) {
  const ocelli_error error = ocelli_engine_start(engine, rows, context);
  while (error == nullptr && ocelli_engine_step(engine)) {
  }
  return error;
}
