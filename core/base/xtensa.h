// Whether this build is for the ESP32-S3's vector unit, which Espressif calls PIE, and assembler
// macros for the routines that use it.
#pragma once

#if defined(__XTENSA__) && !defined(OCELLI_PIE) && __has_include("sdkconfig.h")
#include "sdkconfig.h"
#endif

#ifndef OCELLI_PIE
#if defined(CONFIG_IDF_TARGET_ESP32S3) && !defined(OCELLI_PORTABLE)
#define OCELLI_PIE 1
#else
#define OCELLI_PIE 0
#endif
#endif

#if OCELLI_PIE

// ESP-IDF has register windows, and Debian's compiler has not.
#ifdef __XTENSA_WINDOWED_ABI__
#define OCELLI_WINDOWED "1"
#else
#define OCELLI_WINDOWED "0"
#endif

// A routine has its arguments in a2 to a7, and may change a2 to a11, or with `all` up to a15.
// Link-time optimisation may put several sources in one assembly file, hence the guard.
asm(R"(
.ifndef .Lwindowed
  .set .Lwindowed, )" OCELLI_WINDOWED R"(

  .macro ocelli_begin name, all=0
    .pushsection .text.\name, "ax", @progbits
    .align 4
    .global \name
    .type \name, @function
\name:
    .set .Lsaves, \all && !.Lwindowed
    .if .Lwindowed
      entry a1, 32
    .elseif .Lsaves
      addi a1, a1, -16
      .irp n, 12, 13, 14, 15
        s32i a\n, a1, 4 * (\n - 12)
      .endr
    .endif
  .endm

  .macro ocelli_return
    .if .Lsaves
      .irp n, 12, 13, 14, 15
        l32i a\n, a1, 4 * (\n - 12)
      .endr
      addi a1, a1, 16
    .endif
    .if .Lwindowed
      retw
    .else
      ret
    .endif
  .endm

  .macro ocelli_end
    ocelli_return
    .popsection
  .endm
.endif
)");

#endif
