// One core of an ESP32-S3: its registers, its instructions, and the cycles that they take.
//
// An instruction takes one cycle, and waits for any register that an earlier one has not yet
// written. The latencies are those of section 1.7 of the chip's Technical Reference Manual.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "core/base/bytes.h"
#include "host/toolchain/emulator/xtensa/decoder.h"
#include "host/toolchain/emulator/xtensa/memory.h"

namespace ocelli::xtensa {

class Processor {
 public:
  Processor(Memory& memory, uint32_t entry) : pc(entry), memory_(memory) {}

  // Runs the instruction at `pc`. A `simcall` does nothing, and is for the caller to serve.
  void execute(const Instruction& instruction);

  uint32_t& address_register(int number) { return a_[window_ + number].value; }
  int64_t cycles() const { return now_ + memory_.miss_cycles; }

  uint32_t pc;

 private:
  using Vector = std::array<uint8_t, 16>;

  // The cycles from an instruction to the first that can use its result without waiting.
  static constexpr int kPrompt = 1, kLate = 2, kFloatLatency = 4;

  template <typename T>
  struct Register {
    T value{};
    int64_t ready = 0;  // the cycle from which it can be read
  };

  template <typename T>
  const T& read(const Register<T>& from) {
    now_ = std::max(now_, from.ready);
    return from.value;
  }
  template <typename T>
  void write(Register<T>& to, const T& value, int latency) {
    to = {value, now_ + latency};
  }

  // These take the index of an operand of the instruction in hand.
  int32_t operand(int i) const { return instruction_->operands[i]; }
  uint32_t a(int i) { return read(a_[window_ + operand(i)]); }
  int32_t signed_a(int i) { return static_cast<int32_t>(a(i)); }
  float f(int i) { return read(f_[operand(i)]); }
  Vector q(int i) { return read(q_[operand(i)]); }
  void set_a(int i, uint32_t value, int latency = kPrompt) {
    write(a_[window_ + operand(i)], value, latency);
  }
  void set_f(int i, float value, int latency) { write(f_[operand(i)], value, latency); }
  void set_q(int i, const Vector& value, int latency = kPrompt) {
    write(q_[operand(i)], value, latency);
  }

  template <typename T>
  T load_value(uint32_t address) {
    return load<T>(memory_.for_load(address, sizeof(T)));
  }
  template <typename T>
  void store_value(uint32_t address, T value) {
    store(memory_.for_store(address, sizeof value), value);
  }

  // In scalar.cc.
  void execute_scalar();
  void jump(uint32_t target);
  void branch_if(bool taken, int offset_operand);
  void begin_loop(bool skipped);
  uint32_t divide(bool is_signed, bool remainder);
  void enter_window();
  void leave_window();

  // In vector.cc.
  void execute_vector();
  const uint8_t* load_aligned(int address_operand, uint32_t bytes, uint32_t step);
  uint8_t* store_aligned(int address_operand, uint32_t bytes, uint32_t step);
  void load_vector(uint32_t step, uint32_t offset = 0, uint32_t bytes = 16);
  void store_vector(uint32_t step, uint32_t offset = 0, uint32_t bytes = 16);
  void broadcast(uint32_t bytes, uint32_t step);
  void load_accumulator(int half, uint32_t offset, uint32_t bytes);
  void store_accumulator(int half, uint32_t offset, uint32_t bytes);
  Vector funnel(int low_operand);
  void accumulate_halfwords(const Vector& x, const Vector& y);
  void accumulate_bytes(const Vector& x, const Vector& y);
  template <typename Lane>
  void accumulate_across(const Vector& x, const Vector& y);
  void shift_out_bytes();
  void shift_out_halfwords();

  Memory& memory_;
  const Instruction* instruction_ = nullptr;
  uint32_t next_pc_ = 0;
  int64_t now_ = 0;      // cycles, misses left out
  bool jumped_ = false;  // to the instruction in hand

  // Register windows never go to memory here; only the time of their spills is counted.
  std::vector<Register<uint32_t>> a_ = std::vector<Register<uint32_t>>(16);
  int window_ = 0, oldest_window_ = 0;
  std::array<Register<float>, 16> f_{};
  uint32_t sar_ = 0, sar_byte_ = 0;
  uint32_t loop_begin_ = 0, loop_end_ = 0, loop_count_ = 0;

  std::array<Register<Vector>, 8> q_{};
  // Eight lanes of 40 bits. Instructions on bytes see each as two lanes of 20.
  Register<std::array<int64_t, 8>> qacc_;
  Register<int64_t> accx_;
};

}  // namespace ocelli::xtensa
