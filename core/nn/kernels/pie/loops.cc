// The inner loops of convolutions: taps into QACC, and from there to bytes.
//
// A widened group is its Head, the vector `zero`, and then a stream: the taps, one spare vector if
// their number is even, and the multiplier's and offset's digits in the order of their use. Each
// multiplication takes the stream's next vector from q0 or q1 in turn, and loads the one that is
// two further on. Reading QACC right after a multiplication would stall, so the next pixel's
// inputs are loaded in those gaps.
//
//   a2 the Pass   a3 input   a4 output   a5 stream   a6 Head   a7 pixels   a8 output step
//   a9 next pixel   a10 stream's rewind   a11 to a14 shifts: 0, last, 8, 16   a15 turns, or next
//   row q2, q3 inputs   q4, q5 the coarse and fine parts of u   q6 -4096   q7 spare
#include "core/nn/kernels/pie/loops.h"

#if OCELLI_PIE

asm(R"(
  .set .Lrectified, 0
  .set .Lsigned, 1
  .set .Lmended, 2

  .macro ocelli_from_stream use, arguments:vararg
    .if .Lturn
      \use q1, \arguments
    .else
      \use q0, \arguments
    .endif
    .set .Lturn, !.Lturn
  .endm
  .macro ocelli_times_lane stream, inputs, lane
    ee.vsmulas.s16.qacc.ld.incp \stream, a5, \stream, \inputs, \lane
  .endm
  .macro ocelli_times stream, other, rewind=0
    .if \rewind
      ee.vmulas.s16.qacc.ld.xp \stream, a5, a10, \stream, \other
    .else
      ee.vmulas.s16.qacc.ld.ip \stream, a5, 16, \stream, \other
    .endif
  .endm
  .macro ocelli_skip stream, x, y
    ee.vmulas.s16.qacc.ld.ip \stream, a5, 16, \x, \y
  .endm

  .macro ocelli_start_sums
    .set .Lturn, 0
    ee.ld.qacc_l.l.128.ip a6, 16
    ee.ld.qacc_h.l.128.ip a6, 16
    ee.ld.qacc_l.h.32.ip a6, 4
    ee.ld.qacc_h.h.32.ip a6, -36
  .endm

  # `gap` is a macro, and is given the numbers 0 to 3 in turn.
  .macro ocelli_finish finish, gap
    \gap 0
    .if \finish == .Lmended
      l32i a11, a2, 28
      ee.st.qacc_l.l.128.ip a11, 16
      ee.st.qacc_l.h.32.ip a11, 16
      ee.st.qacc_h.l.128.ip a11, 16
      ee.st.qacc_h.h.32.ip a11, 16
      s32i a11, a2, 28
      movi a11, 0
    .endif

    # Read as bytes and not shifted, QACC stays as it is. Each halfword is then within 256 of
    # u / 16. Sixteen times that is taken away, so that u = 16 * q4 + q5.
    ee.srcmb.s8.qacc q4, a11, 0
    .if .Lturn
      ee.vmulas.s16.qacc q4, q6
    .else
      ocelli_from_stream ocelli_skip, q4, q6
    .endif
    \gap 1
    ee.srcmb.s16.qacc q5, a13, 0

    # The low digits, and then the high ones.
    ocelli_from_stream ocelli_times, q4
    ocelli_from_stream ocelli_times, q5
    ocelli_from_stream ocelli_times, q6, !\finish
    \gap 2
    ee.srcmb.s16.qacc q7, a14, 0
    .if \finish == .Lrectified
      ocelli_from_stream ocelli_times, q4
      ocelli_from_stream ocelli_times, q5
    .else
      ld.qr q7, a6, 48
      ocelli_from_stream ocelli_times, q4
      ee.vcmp.lt.s8 q7, q4, q7  # -256 where the sum is negative
      ocelli_from_stream ocelli_times, q5, 1
      ocelli_from_stream ocelli_times, q7
      ocelli_from_stream ocelli_times, q6
    .endif
    \gap 3

    # The results are the upper 20 bits of each lane, and so the odd bytes.
    ee.srcmb.s8.qacc q4, a12, 0
    ee.vunzip.8 q4, q5
    ee.vst.l.64.xp q5, a4, a8
  .endm

  # Sixteen input bytes to q2 and q3, or eight to q2, in four parts.
  .macro ocelli_sixteen_inputs part
    .if \part == 0
      ee.vld.l.64.ip q3, a3, 8
    .elseif \part == 1
      ee.vld.h.64.ip q3, a3, 8
    .elseif \part == 2
      ee.zero.q q2
    .else
      ee.vzip.8 q2, q3
    .endif
  .endm
  .macro ocelli_eight_inputs part
    .if \part != 1
      ocelli_sixteen_inputs \part
    .endif
  .endm
  .macro ocelli_all_parts inputs
    .irp part, 0, 1, 2, 3
      \inputs \part
    .endr
  .endm

  .macro ocelli_eight_taps inputs
    .irp lane, 0, 1, 2, 3, 4, 5, 6, 7
      ocelli_from_stream ocelli_times_lane, \inputs, \lane
    .endr
  .endm
  .macro ocelli_sixteen_more_taps
    ocelli_all_parts ocelli_sixteen_inputs
    ocelli_eight_taps q2
    ocelli_eight_taps q3
  .endm

  # A `loop` reaches 256 bytes, and cannot hold another. .Lshort says whether one will do.
  .macro ocelli_each_pixel
    .if .Lshort
      loop a7, 2f
    .endif
1:  ocelli_start_sums
  .endm
  .macro ocelli_next_pixel
    .if !.Lshort
      addi a7, a7, -1
      bnez a7, 1b
    .endif
2:
  .endm

  .macro ocelli_loop name
    .align 4
    .type \name, @function
\name:
    .pushsection .rodata.ocelli_pie_loops
    .word \name
    .popsection
  .endm

  # With 6 or 7 eights, it takes any number that is as even or odd.
  .macro ocelli_matmul eights, finish, first_inputs
    ocelli_loop ocelli_pie_matmul_\eights\()_\finish
    .if \eights > 5
      srli a15, a15, 4
      addi a15, a15, -1
    .endif
    ocelli_all_parts \first_inputs
    .set .Lshort, \eights < 5 && \finish != .Lmended
    ocelli_each_pixel
    ocelli_eight_taps q2
    .if \eights > 1
      ocelli_eight_taps q3
    .endif
    .if \eights > 5
      loop a15, 3f
    .endif
    .if \eights > 3
      ocelli_sixteen_more_taps
    .endif
3:
    .if \eights > 1 && \eights % 2
      ocelli_all_parts ocelli_eight_inputs
      ocelli_eight_taps q2
    .endif
    ocelli_finish \finish, \first_inputs
    ocelli_next_pixel
    ocelli_return
  .endm

  .macro ocelli_first_two_taps part
    .if \part == 0
      ee.vld.128.ip q2, a3, 16
    .elseif \part == 1
      ee.vld.128.ip q3, a3, 16
    .endif
  .endm

  .macro ocelli_depthwise_tap inputs, side
    ocelli_from_stream ocelli_times, \inputs
    .set .Lloaded, .Lloaded + 1
    .if .Lloaded == \side * \side
      ee.vld.128.xp \inputs, a3, a9
    .elseif .Lloaded < \side * \side
      .if .Lloaded % \side == 0
        ee.vld.128.xp \inputs, a3, a15
      .else
        ee.vld.128.ip \inputs, a3, 16
      .endif
    .endif
  .endm

  .macro ocelli_depthwise side, finish
    ocelli_loop ocelli_pie_depthwise_\side\()_\finish
    l32i a15, a2, 36
    l32i a9, a2, 40
4:  ocelli_all_parts ocelli_first_two_taps
    .set .Lshort, \side == 3
    ocelli_each_pixel
    .set .Lloaded, 2
    .rept \side * \side / 2
      ocelli_depthwise_tap q2, \side
      ocelli_depthwise_tap q3, \side
    .endr
    ocelli_depthwise_tap q2, \side
    ocelli_finish \finish, ocelli_first_two_taps
    ocelli_next_pixel
    l32i a11, a2, 32
    l32i a7, a2, 44
    addi a11, a11, -1
    add a3, a3, a7
    s32i a11, a2, 32
    l32i a7, a2, 16
    beqz a11, 5f
    movi a11, 0
    j 4b
5:  ocelli_return
  .endm

  .pushsection .rodata.ocelli_pie_loops, "a"
  .align 4
  .global ocelli_pie_loops
ocelli_pie_loops:
  .popsection

  ocelli_begin ocelli_pie_filter, 1
    l32i a6, a2, 12
    l32i a15, a2, 24
    l32i a9, a2, 0
    l32i a3, a2, 4
    l32i a4, a2, 8
    l32i a7, a2, 16
    l32i a8, a2, 20
    l32i a10, a6, 40  # ocelli_pie_widen leaves this, and -4096, where the gains were
    addi a5, a6, 44
    ee.vldbc.16 q6, a5
    addi a5, a6, 64
    ee.vld.128.ip q0, a5, 16
    ee.vld.128.ip q1, a5, 16
    movi a11, 0
    l32i a12, a2, 48
    movi a13, 8
    movi a14, 16
    jx a9

    .irp finish, 0, 1, 2
      ocelli_matmul 1, \finish, ocelli_eight_inputs
    .endr
    .irp eights, 2, 3, 4, 5, 6, 7
      .irp finish, 0, 1, 2
        ocelli_matmul \eights, \finish, ocelli_sixteen_inputs
      .endr
    .endr
    .irp side, 3, 5, 7
      .irp finish, 0, 1, 2
        ocelli_depthwise \side, \finish
      .endr
    .endr
  .popsection
)");

#endif
