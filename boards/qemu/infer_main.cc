// Runs plans in exactly the memory that they ask for, between guard bytes and on a painted stack.
#include <algorithm>
#include <cstring>

#include "boards/qemu/infer_jobs.h"
#include "boards/qemu/machine.h"
#include "core/nn/executor.h"

namespace ocelli::qemu {
namespace {

using Bytes = Span<const uint8_t>;

// The regions start out with this too, so that a kernel that counts on zeros goes wrong.
constexpr uint8_t kGuard = 0xA7;

Bytes take(Bytes& from, size_t bytes) {
  const Bytes part = from.first(bytes);
  from = from.subspan(padded(bytes));
  return part;
}

bool guards_hold(Span<uint8_t> region) {
  const auto intact = [](const uint8_t* guard) {
    return std::count(guard, guard + kGuardBytes, kGuard) == kGuardBytes;
  };
  return intact(region.begin() - kGuardBytes) && intact(region.end());
}

struct Rows {
  const uint8_t* first;
  size_t bytes;

  static void fill(void* context, int row, void* destination) {
    const Rows& rows = *static_cast<const Rows*>(context);
    std::memcpy(destination, rows.first + row * rows.bytes, rows.bytes);
  }
};

Status fill_inputs(const nn::Plan& plan, const nn::Executor& executor, Bytes input) {
  size_t used = 0;
  for (int i = 0; i < plan.input_count(); used += plan.input(i++).bytes()) {
    if (used + plan.input(i).bytes() > input.size()) break;
    std::copy_n(&input[used], executor.input(i).size(), executor.input(i).begin());
  }
  return used == input.size() ? Status()
                              : OCELLI_ERROR(kInvalidArgument, "the input is not the plan's size");
}

// Returns the stack that the engine took.
size_t run_whole(nn::Executor& executor, nn::RowSource source) {
  paint_stack();
  begin_region();
  executor.run(source);
  end_region();
  return stack_used();
}

void run_by_step(nn::Executor& executor, nn::RowSource source) {
  executor.start(source);
  for (bool more = true; more;) {
    const uint32_t layer = executor.next_layer();
    write_output(&layer, sizeof layer);
    begin_region();
    more = executor.step();
    end_region();
  }
}

Status check_outputs(const nn::Plan& plan, const nn::Executor& executor, Bytes expected) {
  for (int i = 0; i < plan.output_count(); ++i) {
    const Bytes output = executor.output(i);
    if (output.size() > expected.size() ||
        !std::equal(output.begin(), output.end(), expected.begin())) {
      return OCELLI_ERROR(kSelfTestFailed, "the output is not the expected one");
    }
    expected = expected.subspan(output.size());
  }
  return {};
}

void write_result(const nn::Plan& plan, const nn::Executor& executor, uint32_t stack_bytes) {
  JobResult result{sizeof executor, stack_bytes, 0};
  for (int i = 0; i < plan.output_count(); ++i) result.output_bytes += executor.output(i).size();
  write_output(&kEndOfSteps, sizeof kEndOfSteps);
  write_output(&result, sizeof result);
  for (int i = 0; i < plan.output_count(); ++i) {
    write_output(executor.output(i).data(), executor.output(i).size());
  }
}

Status run_job(JobKind kind, Bytes plan_bytes, Bytes input, Bytes expected) {
  nn::Plan plan;
  OCELLI_TRY(nn::Plan::load(plan_bytes, plan));

  const Span<uint8_t> memory = free_memory();
  const size_t fast_offset = padded(plan.arena_bytes()) + 2 * kGuardBytes;
  const size_t needed = fast_offset + plan.fast_bytes() + kGuardBytes;
  if (needed > memory.size())
    return OCELLI_ERROR(kNoRoom, "the model does not fit the machine's 16 MiB");
  std::memset(memory.data(), kGuard, needed);
  const Span<uint8_t> arena = memory.subspan(kGuardBytes, plan.arena_bytes());
  const Span<uint8_t> fast = memory.subspan(fast_offset, plan.fast_bytes());

  nn::Executor executor;
  OCELLI_TRY(executor.init(plan, arena, fast));
  OCELLI_TRY(fill_inputs(plan, executor, input));
  place_in_psram(input);  // where a camera leaves its frames
  Rows rows{input.data(), plan.input(0).row_bytes()};
  const nn::RowSource source{plan.streams_input() ? Rows::fill : nullptr, &rows};
  size_t stack_bytes = 0;
  empty_caches();
  if (kind == JobKind::kByStep) {
    run_by_step(executor, source);
  } else {
    stack_bytes = run_whole(executor, source);
  }

  if (!guards_hold(arena))
    return OCELLI_ERROR(kSelfTestFailed, "the engine wrote outside its arena");
  if (!guards_hold(fast))
    return OCELLI_ERROR(kSelfTestFailed, "the engine wrote outside its fast region");
  if (kind == JobKind::kSelfTest) return check_outputs(plan, executor, expected);
  write_result(plan, executor, stack_bytes);
  return {};
}

}  // namespace

Status run(Bytes input) {
  while (!input.empty()) {
    const auto& job = *reinterpret_cast<const JobHeader*>(take(input, sizeof(JobHeader)).data());
    const Bytes plan = take(input, job.plan_bytes);
    const Bytes tensors = take(input, job.input_bytes);
    OCELLI_TRY(run_job(job.kind, plan, tensors, take(input, job.expected_bytes)));
  }
  return {};
}

}  // namespace ocelli::qemu
