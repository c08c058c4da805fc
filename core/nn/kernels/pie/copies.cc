// The routines that bring weights and inputs into the forms that loops.cc reads.
#include "core/nn/kernels/pie/loops.h"

#if OCELLI_PIE

asm(R"(
  # The vector unit loads only aligned vectors. These take any bytes from two, in q0 and q1.
  .macro ocelli_open source
    ee.ld.128.usar.ip q0, \source, 16
    ee.vld.128.ip q1, \source, 16
  .endm
  .macro ocelli_read vector, source
    ee.src.q.qup \vector, q0, q1
    ee.vld.128.ip q1, \source, 16
  .endm

  # a2 record, a3 widened, a4 taps, a5 finish
  ocelli_begin ocelli_pie_widen
    ocelli_open a2
    mov a6, a3
    ssai 8
    .rept 2
      ocelli_read q2, a2
      ee.vst.128.ip q2, a3, 16
    .endr
    ocelli_read q6, a2
    ee.vst.128.ip q6, a3, 32
    ee.zero.q q7
    ee.vzip.8 q6, q7  # the gains, in q7

    movi a7, 1
    or a7, a4, a7
    slli a7, a7, 4
    add a8, a3, a7  # where the constants go
    addi a4, a4, 1
    srli a4, a4, 1
    loop a4, 1f
      ocelli_read q3, a2
      ee.zero.q q2
      ee.vzip.8 q2, q3
      ee.vmul.s16 q2, q2, q7
      ee.vmul.s16 q3, q3, q7
      ee.vst.128.ip q2, a3, 16
      ee.vst.128.ip q3, a3, 16
1:
    # The coarse part of u needs the digits of 16 times the multiplier. The factors are lanes of q7:
    # 16, 0, -32768 and -8.
    movi a10, 16
    ee.movi.32.q q7, a10, 0
    movi a9, -15
    slli a9, a9, 15
    ee.movi.32.q q7, a9, 1
    ocelli_read q4, a2
    ocelli_read q5, a2
    movi a9, -16
    slli a9, a9, 8
    s16i a9, a6, 44
    addi a9, a6, 44
    ee.vldbc.16 q6, a9
    movi a11, 0
    ee.zero.qacc
    ee.vsmulas.s16.qacc q4, q7, 0
    ee.vsmulas.s16.qacc q6, q7, 3
    st.qr q4, a8, 16
    ee.srcmb.s16.qacc q2, a10, 0  # the carry
    ee.vsmulas.s16.qacc q5, q7, 0
    st.qr q5, a8, 64
    ee.srcmb.s16.qacc q3, a11, 0
    st.qr q3, a8, 48
    ee.zero.qacc
    ee.vsmulas.s16.qacc q4, q7, 0
    ee.vsmulas.s16.qacc q2, q7, 2
    ee.vsmulas.s16.qacc q2, q7, 2
    ocelli_read q2, a2
    ee.srcmb.s16.qacc q3, a11, 0
    st.qr q3, a8, 0
    st.qr q2, a8, 32
    addi a7, a7, 64

    beqz a5, 2f
    ocelli_read q2, a2
    st.qr q2, a8, 80
    ocelli_read q2, a2
    st.qr q2, a8, 96
    ee.src.q q2, q0, q1
    st.qr q2, a6, 48
    addi a7, a7, 32
2:  neg a7, a7
    s32i a7, a6, 40  # from the stream's last vector to its first
  ocelli_end

  # a2 to, a3 its step, a4 from, a5 its step, a6 count, a7 bytes
  .macro ocelli_column whole
    mov a8, a2
    mov a9, a4
    loop a6, 3f
      ee.ld.128.usar.ip q0, a9, 16
      ee.vld.128.xp q1, a9, a5
      ee.src.q q0, q0, q1
      .if \whole
        ee.vst.l.64.ip q0, a8, 8
        ee.vst.h.64.xp q0, a8, a10
      .else
        ee.vst.l.64.xp q0, a8, a3
      .endif
3:
  .endm
  ocelli_begin ocelli_pie_gather
    addi a5, a5, -16
    addi a10, a3, -8
    blti a7, 16, 2f
1:  ocelli_column 1
    addi a2, a2, 16
    addi a4, a4, 16
    addi a7, a7, -16
    bgei a7, 16, 1b
    beqz a7, 4f
2:  ocelli_column 0
4:
  ocelli_end

  # a2 to, a3 vectors, a4 value
  ocelli_begin ocelli_pie_fill
    slli a4, a4, 8
    s16i a4, a2, 0
    ee.vldbc.16 q0, a2
    loop a3, 1f
      ee.vst.128.ip q0, a2, 16
1:
  ocelli_end

  # a2 to, a3 its gap, a4 from, a5 its step, a6 width, a7 rows
  .macro ocelli_next_row
    add a2, a2, a3
    addi a7, a7, -1
    bnez a7, 1b
  .endm
  ocelli_begin ocelli_pie_stage
    srli a8, a6, 1
1:  loopnez a8, 2f
      ee.vld.l.64.xp q1, a4, a5
      ee.vld.h.64.xp q1, a4, a5
      ee.zero.q q0
      ee.vzip.8 q0, q1
      ee.vst.128.ip q0, a2, 16
      ee.vst.128.ip q1, a2, 16
2:  bbci a6, 0, 3f
    ee.vld.l.64.xp q1, a4, a5
    ee.zero.q q0
    ee.vzip.8 q0, q1
    ee.vst.128.ip q0, a2, 16
3:  ocelli_next_row
  ocelli_end

  ocelli_begin ocelli_pie_stage_unaligned
    addi a5, a5, -16
1:  loop a6, 2f
      ee.ld.128.usar.ip q0, a4, 16
      ee.vld.128.xp q1, a4, a5
      ee.zero.q q2
      ee.src.q q0, q0, q1
      ee.vzip.8 q2, q0
      ee.vst.128.ip q2, a2, 16
2:  ocelli_next_row
  ocelli_end
)");

#endif
