// A plan with memory of its own, running on the host. Use one for each thread; copies share the
// plan.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/nn/executor.h"
#include "host/toolchain/compiler/compiler.h"

namespace ocelli {

class Session {
 public:
  explicit Session(const CompiledModel& model);
  Session(const Session& other);
  Session& operator=(const Session&) = delete;

  const nn::Plan& plan() const { return plan_; }
  nn::Executor& executor() { return executor_; }

  // Raw tensors, joined in the model's order.
  std::vector<uint8_t> infer(std::span<const uint8_t> joined_inputs);

 private:
  // Vector kernels are fastest on memory that starts at a cache line.
  struct alignas(64) Line {
    uint8_t bytes[64];
  };
  using Memory = std::vector<Line>;

  void give_memory();

  std::shared_ptr<Memory> plan_bytes_;
  nn::Plan plan_;
  Memory arena_, fast_;
  nn::Executor executor_;
};

}  // namespace ocelli
