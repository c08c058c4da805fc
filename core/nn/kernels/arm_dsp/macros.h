// Assembler macros for both kinds of loop.
#pragma once

#include "core/nn/kernel_list.h"

#define OCELLI_SPELL(...) #__VA_ARGS__
#define OCELLI_SPELL_VALUE(...) OCELLI_SPELL(__VA_ARGS__)

// Link-time optimisation may put both in one assembly file, hence the guard.
asm(R"(
.ifndef .Locelli_macros
  .set .Locelli_macros, 1
  .syntax unified
  .thumb

  .macro ocelli_function name
    .balign 4
    .type \name, %function
    .thumb_func
\name:
    push {r4-r11, lr}
  .endm

  @ Sets .Llinked to whether this build has the kernel of that number in kernel_list.h.
  .macro ocelli_find_kernel number
    .set .Lbit, \number
    .irp word, )" OCELLI_SPELL_VALUE(OCELLI_LINKED_KERNELS) R"(
      .if .Lbit >= 0 && .Lbit < 32
        .set .Llinked, (\word >> .Lbit) & 1
      .endif
      .set .Lbit, .Lbit - 32
    .endr
  .endm

  @ See Scale. Outputs are 0 signed, 1 rectified, 2 rectified and less the zero point, and 3 and 4
  @ those two with the shift .Lfixed_shift.
  .macro ocelli_scale output, sum, multiplier, offset, shift, spare
    .if \output == 0
      and \spare, \sum, #0x80000000
      sub \spare, \offset, \spare, lsr #32 - .Lsum_shift
      smmla \sum, \sum, \multiplier, \spare
    .else
      smmla \sum, \sum, \multiplier, \offset
    .endif
    .if \output < 3
      asr \sum, \sum, \shift
    .endif
    .if \output < 2
      ssat \sum, #8, \sum
    .elseif \output == 2
      usat \sum, #8, \sum
    .elseif \output == 3
      ssat \sum, #8, \sum, asr #.Lfixed_shift
    .else
      usat \sum, #8, \sum, asr #.Lfixed_shift
    .endif
  .endm
.endif
)");
