// What a firmware program can ask of QEMU's Cortex-M machines. host/toolchain/emulator/emulator.h
// is the other end.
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
};
int32_t semihost(Call call, uintptr_t argument);

// All the memory that is left, 16-byte aligned and not cleared: 16 MiB less the input.
Span<uint8_t> free_memory();

// The plugin counts what runs between these two, which cost nothing themselves. Regions nest.
[[gnu::always_inline]] inline void begin_region() { __asm volatile("dbg #1" ::: "memory"); }
[[gnu::always_inline]] inline void end_region() { __asm volatile("dbg #2" ::: "memory"); }

// Paints the free stack, so that stack_used() can tell how far below the caller it has since been
// written. Call both from the same function.
void paint_stack();
size_t stack_used();

}  // namespace ocelli::qemu
