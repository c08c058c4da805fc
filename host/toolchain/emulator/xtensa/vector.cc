// The part of Processor that runs the vector unit's instructions, as section 1.8 of the chip's
// Technical Reference Manual defines them.
#include <bit>
#include <cstring>
#include <functional>

#include "host/base/error.h"
#include "host/toolchain/emulator/xtensa/processor.h"

namespace ocelli::xtensa {
namespace {

using Vector = std::array<uint8_t, 16>;
template <typename Lane>
using Lanes = std::array<Lane, 16 / sizeof(Lane)>;

template <typename Lane>
Lanes<Lane> lanes(const Vector& vector) {
  return std::bit_cast<Lanes<Lane>>(vector);
}

constexpr int64_t saturate(int64_t value, int bits) {
  return std::clamp(value, -(int64_t{1} << (bits - 1)), (int64_t{1} << (bits - 1)) - 1);
}

constexpr int64_t sign_extend(int64_t value, int bits) {
  return value << (64 - bits) >> (64 - bits);
}

// Keeps the low bits of each result.
template <typename Lane, typename Function>
Vector each(const Vector& x, const Vector& y, Function function) {
  Lanes<Lane> result = lanes<Lane>(x);
  const Lanes<Lane> other = lanes<Lane>(y);
  for (size_t i = 0; i < result.size(); ++i) {
    result[i] = static_cast<Lane>(function(int64_t{result[i]}, int64_t{other[i]}));
  }
  return std::bit_cast<Vector>(result);
}

template <typename Lane>
Vector add(const Vector& x, const Vector& y, int sign = 1) {
  return each<Lane>(x, y,
                    [=](int64_t a, int64_t b) { return saturate(a + sign * b, 8 * sizeof(Lane)); });
}

int64_t larger(int64_t a, int64_t b) { return std::max(a, b); }
int64_t smaller(int64_t a, int64_t b) { return std::min(a, b); }
int64_t is_below(int64_t a, int64_t b) { return a < b ? -1 : 0; }

template <typename Lane>
std::array<Vector, 2> shuffle(const Vector& x, const Vector& y, bool zip) {
  using Both = std::array<Lane, 32 / sizeof(Lane)>;
  const auto from = std::bit_cast<Both>(std::array{x, y});
  Both to;
  for (size_t mixed = 0; mixed < from.size(); ++mixed) {
    const size_t apart = mixed / 2 + mixed % 2 * from.size() / 2;
    to[zip ? mixed : apart] = from[zip ? apart : mixed];
  }
  return std::bit_cast<std::array<Vector, 2>>(to);
}

Vector repeated(const Vector& vector, int lane) {
  Lanes<int16_t> all;
  all.fill(lanes<int16_t>(vector)[lane]);
  return std::bit_cast<Vector>(all);
}

// Replaces each 20-bit half of a 40-bit lane by function(its value, 0 or 1).
template <typename Function>
int64_t on_halves(int64_t lane, Function function) {
  const int64_t low = function(sign_extend(lane, 20), 0);
  return function(lane >> 20, 1) << 20 | (low & 0xFFFFF);
}

// Each half of the accumulator is 20 bytes in memory: four lanes of five.
constexpr size_t kLaneBytes = 5;
using Half = std::array<uint8_t, 4 * kLaneBytes>;

Half pack(const int64_t* four_lanes) {
  Half bytes;
  for (size_t i = 0; i < 4; ++i) std::memcpy(&bytes[kLaneBytes * i], &four_lanes[i], kLaneBytes);
  return bytes;
}

}  // namespace

// An access ignores the low bits of its address, and then moves the address on.
const uint8_t* Processor::load_aligned(int address_operand, uint32_t bytes, uint32_t step) {
  const uint32_t address = a(address_operand);
  set_a(address_operand, address + step);
  return memory_.for_load(address & -bytes, bytes);
}

uint8_t* Processor::store_aligned(int address_operand, uint32_t bytes, uint32_t step) {
  const uint32_t address = a(address_operand);
  set_a(address_operand, address + step);
  return memory_.for_store(address & -bytes, bytes);
}

void Processor::load_vector(uint32_t step, uint32_t offset, uint32_t bytes) {
  Vector value = q_[operand(0)].value;
  std::memcpy(&value[offset], load_aligned(1, bytes, step), bytes);
  set_q(0, value, kLate);
}

void Processor::store_vector(uint32_t step, uint32_t offset, uint32_t bytes) {
  const Vector value = q(0);
  std::memcpy(store_aligned(1, bytes, step), &value[offset], bytes);
}

void Processor::broadcast(uint32_t bytes, uint32_t step) {
  const uint8_t* const element = load_aligned(1, bytes, step);
  Vector value;
  for (size_t i = 0; i < value.size(); ++i) value[i] = element[i & (bytes - 1)];
  set_q(0, value, kLate);
}

void Processor::load_accumulator(int half, uint32_t offset, uint32_t bytes) {
  int64_t* const four_lanes = &qacc_.value[4 * half];
  Half packed = pack(four_lanes);
  std::memcpy(&packed[offset], load_aligned(0, bytes, operand(1)), bytes);
  for (size_t i = 0; i < 4; ++i) {
    std::memcpy(&four_lanes[i], &packed[kLaneBytes * i], kLaneBytes);
    four_lanes[i] = sign_extend(four_lanes[i], 40);
  }
  qacc_.ready = now_ + kLate;
}

void Processor::store_accumulator(int half, uint32_t offset, uint32_t bytes) {
  const Half packed = pack(&read(qacc_)[4 * half]);
  std::memcpy(store_aligned(0, bytes, operand(1)), &packed[offset], bytes);
}

// Sixteen bytes from two registers, starting at the byte that `ld.128.usar` noted.
Processor::Vector Processor::funnel(int low_operand) {
  const auto both =
      std::bit_cast<std::array<uint8_t, 32>>(std::array{q(low_operand), q(low_operand + 1)});
  Vector middle;
  std::memcpy(middle.data(), &both[sar_byte_], middle.size());
  return middle;
}

// Multiplications reach the accumulators a stage late, so they never wait for one another.
void Processor::accumulate_halfwords(const Vector& x, const Vector& y) {
  const Lanes<int16_t> left = lanes<int16_t>(x), right = lanes<int16_t>(y);
  for (size_t i = 0; i < left.size(); ++i) {
    qacc_.value[i] = saturate(qacc_.value[i] + left[i] * right[i], 40);
  }
  qacc_.ready = now_ + kLate;
}

void Processor::accumulate_bytes(const Vector& x, const Vector& y) {
  const Lanes<int8_t> left = lanes<int8_t>(x), right = lanes<int8_t>(y);
  for (size_t i = 0; i < qacc_.value.size(); ++i) {
    qacc_.value[i] = on_halves(qacc_.value[i], [&](int64_t sum, int half) {
      return saturate(sum + left[2 * i + half] * right[2 * i + half], 20);
    });
  }
  qacc_.ready = now_ + kLate;
}

template <typename Lane>
void Processor::accumulate_across(const Vector& x, const Vector& y) {
  const Lanes<Lane> left = lanes<Lane>(x), right = lanes<Lane>(y);
  int64_t sum = accx_.value;
  for (size_t i = 0; i < left.size(); ++i) sum += left[i] * right[i];
  write(accx_, saturate(sum, 40), kLate);
}

// Both leave the shifted sums in the accumulator.
void Processor::shift_out_bytes() {
  const uint32_t shift = a(1) % 32;
  std::array<int64_t, 8> sums = read(qacc_);
  Vector result;
  for (size_t i = 0; i < sums.size(); ++i) {
    sums[i] = on_halves(sums[i], [&](int64_t sum, int half) {
      result[2 * i + half] = saturate(sum >> shift, 8);
      return sum >> shift;
    });
  }
  write(qacc_, sums, kPrompt);
  set_q(0, result);
}

void Processor::shift_out_halfwords() {
  const uint32_t shift = a(1) % 64;
  std::array<int64_t, 8> sums = read(qacc_);
  Lanes<int16_t> result;
  for (size_t i = 0; i < sums.size(); ++i) result[i] = saturate(sums[i] >>= shift, 16);
  write(qacc_, sums, kPrompt);
  set_q(0, std::bit_cast<Vector>(result));
}

void Processor::execute_vector() {
  using enum Opcode;
  const auto set_pair = [&](const std::array<Vector, 2>& pair) {
    set_q(0, pair[0]);
    set_q(1, pair[1]);
  };
  const auto set_word = [&](int lane, uint32_t word, int latency) {
    Lanes<uint32_t> words = lanes<uint32_t>(q_[operand(0)].value);
    words[lane] = word;
    set_q(0, std::bit_cast<Vector>(words), latency);
  };
  const auto product = [&](int64_t x, int64_t y) { return x * y >> sar_; };
  const auto shifted_left = [&](int64_t x, int64_t) { return x << sar_; };
  const auto shifted_right = [&](int64_t x, int64_t) { return x >> sar_; };
  // clang-format off
  switch (instruction_->opcode) {
    case kVld128Ip: return load_vector(operand(2));
    case kVld128Xp: return load_vector(a(2));
    case kVldL64Ip: return load_vector(operand(2), 0, 8);
    case kVldL64Xp: return load_vector(a(2), 0, 8);
    case kVldH64Ip: return load_vector(operand(2), 8, 8);
    case kVldH64Xp: return load_vector(a(2), 8, 8);
    case kVldbc8:    return broadcast(1, 0);
    case kVldbc16:   return broadcast(2, 0);
    case kVldbc32:   return broadcast(4, 0);
    case kVldbc32Ip: return broadcast(4, operand(2));
    case kVldbc32Xp: return broadcast(4, a(2));
    case kLd128UsarIp: sar_byte_ = a(1) % 16; return load_vector(operand(2));
    case kLdQr: return set_q(0, load_value<Vector>((a(1) + operand(2)) & ~15U), kLate);
    case kLdxq32:
      return set_word(operand(3), load_value<uint32_t>((a(2) + 4 * lanes<uint16_t>(q(1))[operand(4)]) & ~3U), kLate);
    case kVst128Ip: return store_vector(operand(2));
    case kVst128Xp: return store_vector(a(2));
    case kVstL64Ip: return store_vector(operand(2), 0, 8);
    case kVstL64Xp: return store_vector(a(2), 0, 8);
    case kVstH64Ip: return store_vector(operand(2), 8, 8);
    case kVstH64Xp: return store_vector(a(2), 8, 8);
    case kStQr: return store_value((a(1) + operand(2)) & ~15U, q(0));

    case kLdQaccLL128Ip: return load_accumulator(0, 0, 16);
    case kLdQaccLH32Ip:  return load_accumulator(0, 16, 4);
    case kLdQaccHL128Ip: return load_accumulator(1, 0, 16);
    case kLdQaccHH32Ip:  return load_accumulator(1, 16, 4);
    case kStQaccLL128Ip: return store_accumulator(0, 0, 16);
    case kStQaccLH32Ip:  return store_accumulator(0, 16, 4);
    case kStQaccHL128Ip: return store_accumulator(1, 0, 16);
    case kStQaccHH32Ip:  return store_accumulator(1, 16, 4);

    case kMvQr:       return set_q(0, q(1));
    case kMovi32A:    return set_a(1, lanes<uint32_t>(q(0))[operand(2)]);
    case kMovi32Q:    return set_word(operand(2), a(1), kPrompt);
    case kZeroQ:      return set_q(0, {});
    case kZeroQacc:   return write(qacc_, {}, kPrompt);
    case kZeroAccx:   return write(accx_, {}, kPrompt);
    case kRurAccx0:   return set_a(0, read(accx_));
    case kWurSarByte: sar_byte_ = a(0) % 16; return;
    case kSrcQ:       return set_q(0, funnel(1));
    case kSrcQQup:    { const Vector high = q(2); set_q(0, funnel(1)); return set_q(1, high); }
    case kSrcQLdIp:   set_q(3, funnel(3)); return load_vector(operand(2));
    case kVzip8:      return set_pair(shuffle<uint8_t>(q(0), q(1), true));
    case kVzip16:     return set_pair(shuffle<uint16_t>(q(0), q(1), true));
    case kVzip32:     return set_pair(shuffle<uint32_t>(q(0), q(1), true));
    case kVunzip8:    return set_pair(shuffle<uint8_t>(q(0), q(1), false));
    case kVunzip16:   return set_pair(shuffle<uint16_t>(q(0), q(1), false));

    case kAndq:      return set_q(0, each<int64_t>(q(1), q(2), std::bit_and()));
    case kOrq:       return set_q(0, each<int64_t>(q(1), q(2), std::bit_or()));
    case kXorq:      return set_q(0, each<int64_t>(q(1), q(2), std::bit_xor()));
    case kVsl32:     return set_q(0, each<int32_t>(q(1), {}, shifted_left));
    case kVsr32:     return set_q(0, each<int32_t>(q(1), {}, shifted_right));
    case kVaddsS16:  return set_q(0, add<int16_t>(q(1), q(2)));
    case kVaddsS32:  return set_q(0, add<int32_t>(q(1), q(2)));
    case kVsubsS16:  return set_q(0, add<int16_t>(q(1), q(2), -1));
    case kVsubsS32:  return set_q(0, add<int32_t>(q(1), q(2), -1));
    case kVmaxS8:    return set_q(0, each<int8_t>(q(1), q(2), larger));
    case kVmaxS32:   return set_q(0, each<int32_t>(q(1), q(2), larger));
    case kVminS8:    return set_q(0, each<int8_t>(q(1), q(2), smaller));
    case kVminS32:   return set_q(0, each<int32_t>(q(1), q(2), smaller));
    case kVcmpLtS8:  return set_q(0, each<int8_t>(q(1), q(2), is_below));
    case kVcmpLtS16: return set_q(0, each<int16_t>(q(1), q(2), is_below));
    case kVcmpLtS32: return set_q(0, each<int32_t>(q(1), q(2), is_below));
    case kVcmpGtS32: return set_q(0, each<int32_t>(q(2), q(1), is_below));
    case kVmulS16:   return set_q(0, each<int16_t>(q(1), q(2), product), kLate);
    case kVmulU16:   return set_q(0, each<uint16_t>(q(1), q(2), product), kLate);
    case kVaddsS16LdIncp: set_q(2, add<int16_t>(q(3), q(4))); return load_vector(16);
    case kVaddsS16StIncp: { const Vector sum = add<int16_t>(q(3), q(4)); store_vector(16); return set_q(2, sum); }

    case kVmulasS16Qacc:        return accumulate_halfwords(q(0), q(1));
    case kVmulasS16QaccLdIp:    accumulate_halfwords(q(3), q(4)); return load_vector(operand(2));
    case kVmulasS16QaccLdXp:    accumulate_halfwords(q(3), q(4)); return load_vector(a(2));
    case kVsmulasS16Qacc:       return accumulate_halfwords(q(0), repeated(q(1), operand(2)));
    case kVsmulasS16QaccLdIncp: accumulate_halfwords(q(2), repeated(q(3), operand(4))); return load_vector(16);
    case kVmulasS8Qacc:         return accumulate_bytes(q(0), q(1));
    case kVmulasS8QaccLdXp:     accumulate_bytes(q(3), q(4)); return load_vector(a(2));
    case kSrcmbS8Qacc:          return shift_out_bytes();
    case kSrcmbS16Qacc:         return shift_out_halfwords();
    case kVmulasS16Accx:        return accumulate_across<int16_t>(q(0), q(1));
    case kVmulasS8Accx:         return accumulate_across<int8_t>(q(0), q(1));
    case kVmulasS8AccxLdIp:     accumulate_across<int8_t>(q(3), q(4)); return load_vector(operand(2));
    case kVmulasS8AccxLdIpQup:
      accumulate_across<int8_t>(q(3), q(4));
      set_q(5, funnel(5));
      return load_vector(operand(2));
    case kSrsAccx:
      write(accx_, read(accx_) >> a(1) % 64, kPrompt);
      return set_a(0, saturate(accx_.value, 32));
    default: throw Error("a vector instruction that the interpreter lacks");
  }
  // clang-format on
}

}  // namespace ocelli::xtensa
