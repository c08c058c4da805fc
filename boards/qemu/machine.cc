// Start-up, faults and semihosting. Addresses come from link.ld.
#include "boards/qemu/machine.h"

#include <cstring>

extern "C" {
extern uint32_t ocelli_stack_bottom[], ocelli_stack_top[];
extern uint8_t ocelli_input[], ocelli_memory_end[];
[[noreturn]] void ocelli_reset();
[[noreturn]] void ocelli_report_fault(const uint32_t* frame);
}

namespace ocelli::qemu {
namespace {

// From Arm's semihosting specification.
constexpr uint32_t kRunTimeError = 0x20023;
constexpr uint32_t kModeWriteBinary = 5;

constexpr uint32_t kPaint = 0xC5A3E96B;
// The input's section starts with its size, padded to keep the alignment.
constexpr size_t kInputHeaderBytes = 16;

uintptr_t address(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

[[noreturn]] void finish(Status status) {
  if (!status.ok()) {
    print(status.message());
    print("\n");
  }
  for (;;) semihost(Call::kExit, status.ok() ? kApplicationExit : kRunTimeError);
}

Span<const uint8_t> input() {
  uint32_t size = 0;
  std::memcpy(&size, ocelli_input, sizeof size);
  return {ocelli_input + kInputHeaderBytes, size};
}

const uint32_t* painted_top;

}  // namespace

void print(const char* text) { semihost(Call::kWriteText, address(text)); }

void write_output(const void* data, size_t bytes) {
  static int32_t file = -1;
  if (file < 0) {
    static constexpr char kName[] = "output.bin";
    const uintptr_t request[] = {address(kName), kModeWriteBinary, sizeof kName - 1};
    file = semihost(Call::kOpen, address(request));
  }
  const uintptr_t request[] = {static_cast<uintptr_t>(file), address(data), bytes};
  if (file < 0 || semihost(Call::kWrite, address(request)) != 0) {
    finish(OCELLI_ERROR(kDeviceFailed, "cannot write output.bin"));
  }
}

Span<uint8_t> free_memory() {
  uint8_t* start = ocelli_input + kInputHeaderBytes + (input().size() + 15) / 16 * 16;
  return {start, address(ocelli_memory_end) - address(start)};
}

size_t stack_used() {
  const volatile uint32_t* word = ocelli_stack_bottom;
  while (word < painted_top && *word == kPaint) ++word;
  return (painted_top - word) * sizeof *word;
}

}  // namespace ocelli::qemu

using namespace ocelli::qemu;

#ifdef __XTENSA__

int32_t ocelli::qemu::semihost(Call call, uintptr_t argument) {
  register auto a2 __asm("a2") = static_cast<uint32_t>(call);
  register uint32_t a3 __asm("a3") = argument;
  __asm volatile("simcall" : "+r"(a2) : "r"(a3) : "memory");
  return a2;
}

[[gnu::noinline]] void ocelli::qemu::paint_stack() {
  uint32_t* word = ocelli_stack_bottom;
  __asm volatile("1: s32i %1, %0, 0\n addi %0, %0, 4\n bltu %0, a1, 1b"
                 : "+r"(word)
                 : "r"(kPaint)
                 : "memory");
  painted_top = word;
}

// The interpreter loads data where it belongs, and reports faults itself.
extern "C" void ocelli_start() { finish(run(input())); }

asm(R"(
  .section .text.ocelli_reset, "ax"
  .literal_position
  .align 4
  .global ocelli_reset
ocelli_reset:
  movi a1, ocelli_stack_top
  call0 ocelli_start
  .text
)");

#else

namespace ocelli::qemu {
namespace {

volatile uint32_t& system_register(uintptr_t at) {
  return *reinterpret_cast<volatile uint32_t*>(at);
}

void print_hex(const char* label, uint32_t value) {
  char digits[9] = {};
  for (int i = 7; i >= 0; --i, value >>= 4) digits[i] = "0123456789abcdef"[value & 15];
  print(label);
  print(digits);
}

[[gnu::naked]] void on_fault() { __asm volatile("mov r0, sp\n b ocelli_report_fault"); }

struct VectorTable {
  uint32_t* stack;
  void (*handlers[6])();  // reset, NMI and the four faults
};

[[gnu::section(".vectors"), gnu::used]] const VectorTable kVectors = {
    ocelli_stack_top, {ocelli_reset, on_fault, on_fault, on_fault, on_fault, on_fault}};

}  // namespace

int32_t semihost(Call call, uintptr_t argument) {
  register auto r0 __asm("r0") = static_cast<uint32_t>(call);
  register uint32_t r1 __asm("r1") = argument;
  __asm volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

// In one statement of assembly: a compiler might save registers in the middle of a loop's set-up,
// below the stack pointer that it had read, and they would be painted over.
[[gnu::noinline]] void paint_stack() {
  uint32_t* word = ocelli_stack_bottom;
  __asm volatile("1: str %1, [%0], #4\n cmp sp, %0\n bhi 1b"
                 : "+r"(word)
                 : "r"(kPaint)
                 : "cc", "memory");
  painted_top = word;
}

}  // namespace ocelli::qemu

// QEMU loads data and clears the rest where it belongs, and there are no static constructors.
void ocelli_reset() {
  system_register(0xE000ED88) = 0xF << 20;  // CPACR: turn on floating point and Helium
  __asm volatile("dsb\n isb" ::: "memory");
  finish(run(input()));
}

void ocelli_report_fault(const uint32_t* frame) {
  print_hex("pc 0x", frame[6]);
  print_hex(", lr 0x", frame[5]);
  print_hex(", CFSR 0x", system_register(0xE000ED28));
  finish(OCELLI_ERROR(kInvalidArgument, ": the processor faulted"));
}

#endif
