// The part of Processor that runs Xtensa's own instructions.
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "host/base/error.h"
#include "host/toolchain/emulator/xtensa/processor.h"

namespace ocelli::xtensa {
namespace {

// Cycles beyond an instruction's first, as measured on silicon by the esp32sim project.
constexpr int kJumpCycles = 2, kLoopCycles = 4, kDivideCycles = 3, kSpillAndRefillCycles = 35;

constexpr int kPhysicalRegisters = 64, kWindowStep = 8;

// What the four-bit constants of branches stand for.
constexpr int32_t kSigned[] = {-1, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 32, 64, 128, 256};
constexpr uint32_t kUnsigned[] = {32768, 65536, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 32, 64, 128, 256};

// Saturates, and takes NaN to the largest value.
template <typename Integer>
uint32_t truncate(float value, int scale) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return Limits::max();
  return static_cast<Integer>(
      std::clamp<double>(std::ldexp(double{value}, scale), Limits::min(), Limits::max()));
}

}  // namespace

void Processor::execute(const Instruction& instruction) {
  instruction_ = &instruction;
  next_pc_ = pc + instruction.bytes;
  memory_.fetch(pc);
  memory_.fetch(next_pc_ - 1);
  if (jumped_ && pc % 4 + instruction.bytes > 4) ++now_;  // it takes two fetches
  jumped_ = false;
  instruction.opcode >= Opcode::kLdQr ? execute_vector() : execute_scalar();
  ++now_;
  if (next_pc_ == loop_end_ && loop_count_ != 0 && !jumped_) {
    --loop_count_;
    next_pc_ = loop_begin_;
  }
  pc = next_pc_;
}

void Processor::jump(uint32_t target) {
  next_pc_ = target;
  now_ += kJumpCycles;
  jumped_ = true;
}

void Processor::branch_if(bool taken, int offset_operand) {
  if (taken) jump(pc + 4 + operand(offset_operand));
}

void Processor::begin_loop(bool skipped) {
  loop_count_ = a(0) - 1;
  loop_begin_ = next_pc_;
  loop_end_ = pc + 4 + operand(1);
  now_ += kLoopCycles;
  if (skipped) next_pc_ = loop_end_, jumped_ = true;
}

uint32_t Processor::divide(bool is_signed, bool remainder) {
  const int64_t x = is_signed ? int64_t{signed_a(1)} : a(1);
  const int64_t y = is_signed ? int64_t{signed_a(2)} : a(2);
  if (y == 0) throw Error("a division by zero");
  now_ += kDivideCycles;
  return remainder ? x % y : x / y;
}

void Processor::enter_window() {
  const uint32_t stack = a(0) - 8 * (operand(1) & 0xFFF);
  window_ += kWindowStep;
  a_.resize(std::max<size_t>(a_.size(), window_ + 16));
  if (window_ + 16 - oldest_window_ > kPhysicalRegisters) {
    oldest_window_ += kWindowStep;
    now_ += kSpillAndRefillCycles;
  }
  set_a(0, stack);
}

void Processor::leave_window() {
  if (window_ == 0) throw Error("a windowed return without a call");
  jump(address_register(0));
  window_ -= kWindowStep;
  oldest_window_ = std::min(oldest_window_, window_);
}

void Processor::execute_scalar() {
  using enum Opcode;
  const auto pair = [&](uint32_t high, uint32_t low) {
    return static_cast<uint32_t>((uint64_t{high} << 32 | low) >> sar_);
  };
  const auto move_if = [&](bool condition) { set_a(0, condition ? a(1) : a(0)); };
  const auto call = [&](int link, uint32_t target) {
    address_register(link) = next_pc_;
    jump(target);
  };
  // clang-format off
  switch (instruction_->opcode) {
    case kAdd: case kAddN: return set_a(0, a(1) + a(2));
    case kAddi:   return set_a(0, a(1) + operand(2));
    case kAddiN:  return set_a(0, a(1) + (operand(2) == 0 ? -1 : operand(2)));
    case kAddmi:  return set_a(0, a(1) + 256 * operand(2));
    case kAddx2:  return set_a(0, 2 * a(1) + a(2));
    case kAddx4:  return set_a(0, 4 * a(1) + a(2));
    case kAddx8:  return set_a(0, 8 * a(1) + a(2));
    case kSub:    return set_a(0, a(1) - a(2));
    case kSubx2:  return set_a(0, 2 * a(1) - a(2));
    case kSubx4:  return set_a(0, 4 * a(1) - a(2));
    case kSubx8:  return set_a(0, 8 * a(1) - a(2));
    case kNeg:    return set_a(0, -a(1));
    case kAbs:    return set_a(0, signed_a(1) < 0 ? -a(1) : a(1));
    case kAnd:    return set_a(0, a(1) & a(2));
    case kOr:     return set_a(0, a(1) | a(2));
    case kXor:    return set_a(0, a(1) ^ a(2));
    case kMin:    return set_a(0, std::min(signed_a(1), signed_a(2)));
    case kMax:    return set_a(0, std::max(signed_a(1), signed_a(2)));
    case kMinu:   return set_a(0, std::min(a(1), a(2)));
    case kMaxu:   return set_a(0, std::max(a(1), a(2)));
    case kSalt:   return set_a(0, signed_a(1) < signed_a(2));
    case kSaltu:  return set_a(0, a(1) < a(2));
    case kNsau:   return set_a(0, std::countl_zero(a(1)));
    case kExtui:  return set_a(0, a(1) >> operand(2) & ((2U << operand(3)) - 1));
    case kSext:   return set_a(0, signed_a(1) << (24 - operand(2)) >> (24 - operand(2)));
    case kClamps: return set_a(0, std::clamp(signed_a(1), -(128 << operand(2)), (128 << operand(2)) - 1));

    case kMull:   return set_a(0, a(1) * a(2), kLate);
    case kMul16S: return set_a(0, static_cast<int16_t>(a(1)) * static_cast<int16_t>(a(2)), kLate);
    case kMul16U: return set_a(0, (a(1) & 0xFFFF) * (a(2) & 0xFFFF), kLate);
    case kMulsh:  return set_a(0, int64_t{signed_a(1)} * signed_a(2) >> 32, kLate);
    case kMuluh:  return set_a(0, uint64_t{a(1)} * a(2) >> 32, kLate);
    case kQuos:   return set_a(0, divide(true, false));
    case kQuou:   return set_a(0, divide(false, false));
    case kRems:   return set_a(0, divide(true, true));
    case kRemu:   return set_a(0, divide(false, true));

    case kMovN:   return set_a(0, a(1));
    case kMovi:   return set_a(0, operand(1));
    case kMoviN:  return set_a(0, operand(1) - (operand(1) >= 96 ? 128 : 0));
    case kMoveqz: return move_if(a(2) == 0);
    case kMovnez: return move_if(a(2) != 0);
    case kMovltz: return move_if(signed_a(2) < 0);
    case kMovgez: return move_if(signed_a(2) >= 0);

    case kSsl:    sar_ = 32 - a(0) % 32; return;
    case kSsr:    sar_ = a(0) % 32; return;
    case kSsai:   sar_ = operand(0); return;
    case kSsa8L:  sar_ = a(0) % 4 * 8; return;
    case kSsa8B:  sar_ = 32 - a(0) % 4 * 8; return;
    case kWsrSar: sar_ = a(0) % 64; return;
    case kSll:    return set_a(0, pair(a(1), 0));
    case kSrl:    return set_a(0, pair(0, a(1)));
    case kSra:    return set_a(0, int64_t{signed_a(1)} >> sar_);
    case kSrc:    return set_a(0, pair(a(1), a(2)));
    case kSlli:   return set_a(0, uint64_t{a(1)} << (32 - operand(2)));
    case kSrli:   return set_a(0, a(1) >> operand(2));
    case kSrai:   return set_a(0, signed_a(1) >> operand(2));

    case kL8Ui:   return set_a(0, load_value<uint8_t>(a(1) + operand(2)), kLate);
    case kL16Ui:  return set_a(0, load_value<uint16_t>(a(1) + 2 * operand(2)), kLate);
    case kL16Si:  return set_a(0, load_value<int16_t>(a(1) + 2 * operand(2)), kLate);
    case kL32I: case kL32IN: return set_a(0, load_value<uint32_t>(a(1) + 4 * operand(2)), kLate);
    case kS8I:    return store_value<uint8_t>(a(1) + operand(2), a(0));
    case kS16I:   return store_value<uint16_t>(a(1) + 2 * operand(2), a(0));
    case kS32I: case kS32IN: return store_value<uint32_t>(a(1) + 4 * operand(2), a(0));
    case kL32R: {
      const uint32_t address = (pc + 3) / 4 * 4 + 4 * (operand(1) - 0x10000);
      uint32_t literal = 0;
      memory_.fetch(address);
      std::memcpy(&literal, memory_.untimed(address, 4), 4);
      return set_a(0, literal, kLate);
    }

    case kBeq:    return branch_if(a(0) == a(1), 2);
    case kBne:    return branch_if(a(0) != a(1), 2);
    case kBlt:    return branch_if(signed_a(0) < signed_a(1), 2);
    case kBge:    return branch_if(signed_a(0) >= signed_a(1), 2);
    case kBltu:   return branch_if(a(0) < a(1), 2);
    case kBgeu:   return branch_if(a(0) >= a(1), 2);
    case kBany:   return branch_if((a(0) & a(1)) != 0, 2);
    case kBnone:  return branch_if((a(0) & a(1)) == 0, 2);
    case kBall:   return branch_if((~a(0) & a(1)) == 0, 2);
    case kBnall:  return branch_if((~a(0) & a(1)) != 0, 2);
    case kBbc:    return branch_if((a(0) >> a(1) % 32 & 1) == 0, 2);
    case kBbs:    return branch_if((a(0) >> a(1) % 32 & 1) != 0, 2);
    case kBbci:   return branch_if((a(0) >> operand(1) & 1) == 0, 2);
    case kBbsi:   return branch_if((a(0) >> operand(1) & 1) != 0, 2);
    case kBeqi:   return branch_if(signed_a(0) == kSigned[operand(1)], 2);
    case kBnei:   return branch_if(signed_a(0) != kSigned[operand(1)], 2);
    case kBlti:   return branch_if(signed_a(0) < kSigned[operand(1)], 2);
    case kBgei:   return branch_if(signed_a(0) >= kSigned[operand(1)], 2);
    case kBltui:  return branch_if(a(0) < kUnsigned[operand(1)], 2);
    case kBgeui:  return branch_if(a(0) >= kUnsigned[operand(1)], 2);
    case kBeqz: case kBeqzN: return branch_if(a(0) == 0, 1);
    case kBnez: case kBnezN: return branch_if(a(0) != 0, 1);
    case kBltz:   return branch_if(signed_a(0) < 0, 1);
    case kBgez:   return branch_if(signed_a(0) >= 0, 1);
    case kJ:      return branch_if(true, 0);
    case kJx:     return jump(a(0));
    case kLoop:    return begin_loop(false);
    case kLoopnez: return begin_loop(a(0) == 0);
    case kLoopgtz: return begin_loop(signed_a(0) <= 0);

    case kCall0:  return call(0, pc / 4 * 4 + 4 + 4 * operand(0));
    case kCall8:  return call(8, pc / 4 * 4 + 4 + 4 * operand(0));
    case kCallx0: return call(0, a(0));
    case kCallx8: return call(8, a(0));
    case kRet: case kRetN:   return jump(read(a_[window_]));
    case kRetw: case kRetwN: return leave_window();
    case kEntry:  return enter_window();
    case kMovsp:  return set_a(0, a(1));

    case kWfr:     return set_f(0, std::bit_cast<float>(a(1)), kLate);
    case kRfr:     return set_a(0, std::bit_cast<uint32_t>(f(1)), kLate);
    case kLsi:     return set_f(0, load_value<float>(a(1) + operand(2)), kLate);
    case kAddS:    return set_f(0, f(1) + f(2), kFloatLatency);
    case kSubS:    return set_f(0, f(1) - f(2), kFloatLatency);
    case kMulS:    return set_f(0, f(1) * f(2), kFloatLatency);
    case kFloatS:  return set_f(0, std::ldexp(static_cast<float>(signed_a(1)), -operand(2)), kLate);
    case kUfloatS: return set_f(0, std::ldexp(static_cast<float>(a(1)), -operand(2)), kLate);
    case kTruncS:  return set_a(0, truncate<int32_t>(f(1), operand(2)), kLate);
    case kUtruncS: return set_a(0, truncate<uint32_t>(f(1), operand(2)), kLate);

    case kRsrCcount: return set_a(0, cycles());
    case kNop: case kNopN: case kMemw: case kSimcall: return;
    default: throw Error("an instruction that is illegal, or that the interpreter lacks");
  }
  // clang-format on
}

}  // namespace ocelli::xtensa
