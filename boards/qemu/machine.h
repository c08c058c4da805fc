// What a firmware program can ask of QEMU's Cortex-M machines, and of the interpreted ESP32-S3.
// host/toolchain/emulator/emulator.h is the other end.
//
// A program is one file that defines ocelli::qemu::run(), and one line in boards/CMakeLists.txt.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/span.h"
#include "core/base/status.h"

namespace ocelli::qemu {

// The program. `input` is what the host gave it, 16-byte aligned and part of the image, as data in
// flash would be. An error is printed, and becomes a non-zero exit status.
Status run(Span<const uint8_t> input);

// Appends to the bytes that the host gets back.
void write_output(const void* data, size_t bytes);

// To QEMU's standard error.
void print(const char* text);

// The calls of Arm's semihosting specification, for a program that needs more than the above.
enum class Call : uint32_t {
  kOpen = 0x01,
  kWriteText = 0x04,
  kWrite = 0x05,
  kRead = 0x06,
  kSeek = 0x0A,
  kExit = 0x18,
  kElapsed = 0x30,
  // Only the interpreter has these.
  kBeginRegion = 0x100,
  kEndRegion,
  kEmptyCaches,
  kPlaceInPsram,
};
constexpr uint32_t kApplicationExit = 0x20026;  // for kExit, on success
int32_t semihost(Call call, uintptr_t argument);

// All the memory that is left, 16-byte aligned and not cleared: 16 MiB less the input.
Span<uint8_t> free_memory();

// The host counts what runs between begin_region() and end_region(). Regions nest.
#ifdef __XTENSA__
inline void begin_region() { semihost(Call::kBeginRegion, 0); }
inline void end_region() { semihost(Call::kEndRegion, 0); }
inline void empty_caches() { semihost(Call::kEmptyCaches, 0); }
// From now on, these bytes cost what they would in PSRAM.
inline void place_in_psram(Span<const uint8_t> bytes) {
  const uintptr_t range[] = {reinterpret_cast<uintptr_t>(bytes.data()), bytes.size()};
  semihost(Call::kPlaceInPsram, reinterpret_cast<uintptr_t>(range));
}
#else
[[gnu::always_inline]] inline void begin_region() { __asm volatile("dbg #1" ::: "memory"); }
[[gnu::always_inline]] inline void end_region() { __asm volatile("dbg #2" ::: "memory"); }
inline void empty_caches() {}
inline void place_in_psram(Span<const uint8_t> /*bytes*/) {}
#endif

// Paints the free stack, so that stack_used() can tell how far below the caller it has since been
// written. Call both from the same function.
void paint_stack();
size_t stack_used();

}  // namespace ocelli::qemu
