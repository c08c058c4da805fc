#include "host/toolchain/emulator/inference.h"

#include <cstring>

#include "boards/qemu/infer_jobs.h"
#include "host/base/error.h"

namespace ocelli {
namespace {

using Bytes = std::span<const uint8_t>;
using qemu::JobKind;

constexpr std::string_view kProgram = "infer";

void append_job(std::vector<uint8_t>& jobs, JobKind kind, const Job& job, Bytes expected = {}) {
  const qemu::JobHeader header{kind, static_cast<uint32_t>(job.model.plan.size()),
                               static_cast<uint32_t>(job.input.size()),
                               static_cast<uint32_t>(expected.size())};
  for (const Bytes part : {Bytes(reinterpret_cast<const uint8_t*>(&header), sizeof header),
                           Bytes(job.model.plan), Bytes(job.input), expected}) {
    jobs.insert(jobs.end(), part.begin(), part.end());
    jobs.resize(qemu::padded(jobs.size()));
  }
}

FirmwareRun run_jobs(Target target, JobKind kind, std::span<const Job> jobs, bool count) {
  std::vector<uint8_t> input;
  int64_t macs = 0;
  for (const Job& job : jobs) {
    append_job(input, kind, job);
    macs += job.model.macs;
  }
  // Ten times what the slowest kernels take on a slow computer.
  EmulatorOptions options{.count = count, .cpu_seconds = static_cast<int>(60 + macs / 1'000'000)};
  if (jobs.size() == 1) {
    const CompiledModel& model = jobs[0].model;
    options.memory = model.memory;
    options.plan = {sizeof(qemu::JobHeader), model.plan.size()};
    options.arena = {input.size() + qemu::kGuardBytes, model.arena_bytes};
  }
  return run_firmware(kProgram, target, input, options);
}

Bytes take(Bytes& from, size_t bytes) {
  if (bytes > from.size()) throw Error("the firmware's output stops short");
  const Bytes part = from.first(bytes);
  from = from.subspan(bytes);
  return part;
}

template <typename T>
T take(Bytes& from) {
  T value;
  std::memcpy(&value, take(from, sizeof value).data(), sizeof value);
  return value;
}

std::vector<Emulated> results_of(const FirmwareRun& run, std::span<const Job> jobs) {
  std::vector<Emulated> results;
  Bytes rest = run.output;
  for (const Job& job : jobs) {
    take(rest, sizeof qemu::kEndOfSteps);
    const auto result = take<qemu::JobResult>(rest);
    const Bytes output = take(rest, result.output_bytes);
    results.push_back(
        {{output.begin(), output.end()},
         result.stack_bytes,
         job.model.arena_bytes + job.model.fast_bytes + result.executor_bytes + result.stack_bytes,
         run.regions.empty() ? Cost{} : run.regions.at(results.size()).cost});
  }
  return results;
}

// As many of the first jobs as surely fit the machine together, and at least one.
std::span<const Job> first_batch(std::span<const Job> jobs) {
  size_t count = 0;
  for (size_t bytes = 0; count < jobs.size(); ++count) {
    const Job& job = jobs[count];
    bytes += job.model.plan.size() + job.input.size() + job.model.ram_bytes + 4 * qemu::kGuardBytes;
    if (count > 0 && bytes > kEmulatorMemoryBytes) break;
  }
  return jobs.first(count);
}

// A batch that fails is halved until the job at fault is alone.
void run_batch(Target target, std::span<const Job> jobs, bool count,
               std::vector<Emulated>& results) {
  try {
    for (Emulated& result : results_of(run_jobs(target, JobKind::kWhole, jobs, count), jobs)) {
      results.push_back(std::move(result));
    }
  } catch (const Error& error) {
    if (jobs.size() == 1) throw Error("job {}: {}", results.size(), error.what());
    run_batch(target, jobs.first(jobs.size() / 2), count, results);
    run_batch(target, jobs.subspan(jobs.size() / 2), count, results);
    throw;
  }
}

}  // namespace

std::vector<Emulated> emulate(Target target, std::span<const Job> jobs, bool count) {
  std::vector<Emulated> results;
  while (results.size() < jobs.size()) {
    run_batch(target, first_batch(jobs.subspan(results.size())), count, results);
  }
  return results;
}

Emulated emulate(Target target, const Job& job, bool count) {
  return results_of(run_jobs(target, JobKind::kWhole, {&job, 1}, count), {&job, 1}).front();
}

Profile profile(Target target, const Job& job) {
  const FirmwareRun whole = run_jobs(target, JobKind::kWhole, {&job, 1}, true);
  Profile made{.whole = results_of(whole, {&job, 1}).front(),
               .functions = whole.functions,
               .layers = std::vector<Cost>(job.model.layers.size())};

  const FirmwareRun stepped = run_jobs(target, JobKind::kByStep, {&job, 1}, true);
  Bytes layers = stepped.output;
  for (const auto& [depth, cost] : stepped.regions) {
    const auto layer = take<uint32_t>(layers);
    if (layer >= made.layers.size()) continue;  // the one idle step of a plan without layers
    made.layers[layer] += cost;
    made.longest_step = std::max(made.longest_step, cost);
    ++made.steps;
  }
  return made;
}

std::vector<uint8_t> standalone_firmware(Target target, const Job& job, Bytes expected_output) {
  std::vector<uint8_t> input;
  append_job(input, JobKind::kSelfTest, job, expected_output);
  return firmware_image(kProgram, target, input);
}

}  // namespace ocelli
