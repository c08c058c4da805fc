// The interpreted ESP32-S3's memories, and what it costs to reach them through its two caches.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <vector>

#include "host/toolchain/model/memory_model.h"

namespace ocelli::xtensa {

// Set-associative, and evicts the line that was used longest ago.
class CacheTags {
 public:
  CacheTags(uint32_t bytes, int line_bits)
      : line_bits_(line_bits), sets_(bytes / kWays >> line_bits) {
    clear();
  }

  // Brings the address in, and says whether it was absent.
  bool misses(uint32_t address) {
    const uint32_t line = address >> line_bits_;
    return line != latest_ && look_up(line);
  }
  void clear();

 private:
  static constexpr int kWays = 8;

  bool look_up(uint32_t line);

  int line_bits_;
  uint32_t latest_ = 0;
  std::vector<std::array<uint32_t, kWays>> sets_;  // each with its newest line first
};

struct AddressRange {
  uint32_t start = 0, bytes = 0;

  bool contains(uint32_t address) const { return address - start < bytes; }
};

// The three blocks of boards/qemu/link.ld. Code and the program's input are in flash, and all else
// is internal RAM, of which there is far more than on the chip.
class Memory {
 public:
  static constexpr uint32_t kBlockBytes = 16 << 20;
  static constexpr uint32_t kSmallRam = kBlockBytes, kLargeRam = 2 * kBlockBytes;

  Memory();

  // Each throws an Error for an address that does not allow it.
  uint8_t* untimed(uint32_t address, uint32_t bytes) {
    if (uint64_t{address} + bytes > kLargeRam + kBlockBytes) refuse("no memory at", address);
    return bytes_.get() + address;
  }
  uint8_t* for_store(uint32_t address, uint32_t bytes) {
    if (address < kSmallRam || input.contains(address)) refuse("a store to flash at", address);
    pass_through_cache(address);
    return untimed(address, bytes);
  }
  const uint8_t* for_load(uint32_t address, uint32_t bytes) {
    pass_through_cache(address);
    return untimed(address, bytes);
  }

  // For instructions, and the literals among them.
  void fetch(uint32_t address) {
    if (instruction_cache_.misses(address)) miss_cycles += kCodeLineCycles;
  }

  void empty_caches();

  AddressRange input, psram, plan;
  int input_line_cycles = kS3FlashLineCycles;  // where it is not in `psram`
  int64_t miss_cycles = 0, plan_bytes = 0;

 private:
  // A line of code has 32 bytes, and so takes 64 of the bus's clocks less.
  static constexpr int kCodeLineCycles = kS3FlashLineCycles - 64 * 3;

  [[noreturn]] static void refuse(const char* what, uint32_t address);

  void pass_through_cache(uint32_t address) {
    const int line_cycles = psram.contains(address)   ? kS3PsramLineCycles
                            : input.contains(address) ? input_line_cycles
                            : address < kSmallRam     ? kS3FlashLineCycles
                                                      : 0;
    if (line_cycles == 0 || !data_cache_.misses(address)) return;
    miss_cycles += line_cycles;
    if (plan.contains(address)) plan_bytes += kS3Cache.line_bytes;
  }

  std::unique_ptr<uint8_t, decltype(&std::free)> bytes_;
  // As boards/ports/esp32-s3/sdkconfig.defaults sets them.
  CacheTags data_cache_{kS3Cache.bytes, 6}, instruction_cache_{32 << 10, 5};
};

}  // namespace ocelli::xtensa
