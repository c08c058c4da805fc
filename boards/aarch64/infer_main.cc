// Runs plans on 64-bit Arm Linux, so that the tests can try the NEON kernels under qemu-user.
//
// The first file holds jobs: a plan's size as a uint32_t, the plan, and its inputs. The second
// receives their outputs.
#include <cstdio>
#include <vector>

#include "core/nn/executor.h"

namespace {

using namespace ocelli;

Status run_job(uint32_t plan_bytes, std::FILE* jobs, std::FILE* outputs) {
  const auto read = [&](Span<uint8_t> bytes) {
    const bool whole = std::fread(bytes.data(), 1, bytes.size(), jobs) == bytes.size();
    return whole ? Status{} : OCELLI_ERROR(kCorrupt, "the file of jobs is truncated");
  };
  std::vector<uint8_t> bytes(plan_bytes);
  OCELLI_TRY(read(bytes));
  nn::Plan plan;
  OCELLI_TRY(nn::Plan::load(bytes, plan));
  std::vector<uint8_t> arena(plan.arena_bytes()), fast(plan.fast_bytes());
  nn::Executor executor;
  OCELLI_TRY(executor.init(plan, arena, fast));
  for (int i = 0; i < plan.input_count(); ++i) OCELLI_TRY(read(executor.input(i)));
  executor.run();
  for (int i = 0; i < plan.output_count(); ++i) {
    std::fwrite(executor.output(i).data(), 1, executor.output(i).size(), outputs);
  }
  return {};
}

}  // namespace

int main(int count, char** arguments) {
  std::FILE* const jobs = count == 3 ? std::fopen(arguments[1], "rb") : nullptr;
  std::FILE* const outputs = jobs != nullptr ? std::fopen(arguments[2], "wb") : nullptr;
  if (outputs == nullptr) {
    std::fputs("usage: infer JOBS OUTPUTS\n", stderr);
    return 2;
  }
  uint32_t plan_bytes = 0;
  for (int job = 0; std::fread(&plan_bytes, sizeof(plan_bytes), 1, jobs) == 1; ++job) {
    if (const Status status = run_job(plan_bytes, jobs, outputs); !status.ok()) {
      std::fprintf(stderr, "job %d: %s\n", job, status.message());
      return 1;
    }
  }
  return std::fclose(outputs) == 0 ? 0 : 1;
}
