// The encodings of the ESP32-S3's instructions, as far as Ocelli and ESP-NN use them. The
// interpreter decodes by these tables, and assembler.h encodes by them.
#pragma once

// clang-format off

// A field of an instruction word: its name, whether it is signed, what its value is multiplied by,
// and then the position and width of each of its pieces, least significant first.
#define OCELLI_XTENSA_FIELDS(FIELD) \
  FIELD(none, 0, 1, 0, 0) \
  FIELD(r, 0, 1, 12, 4) FIELD(s, 0, 1, 8, 4) FIELD(t, 0, 1, 4, 4) FIELD(op2, 0, 1, 20, 4) \
  FIELD(imm6, 0, 1, 12, 4, 4, 2) FIELD(imm7, 0, 1, 12, 4, 4, 3) FIELD(imm8, 0, 1, 16, 8) \
  FIELD(simm8, 1, 1, 16, 8) FIELD(imm12, 1, 1, 12, 12) FIELD(split12, 1, 1, 16, 8, 8, 4) \
  FIELD(imm16, 0, 1, 8, 16) FIELD(imm18, 1, 1, 6, 18) FIELD(bit, 0, 1, 4, 4, 12, 1) \
  FIELD(words8, 0, 4, 16, 8) \
  FIELD(shift_s4, 0, 1, 8, 4, 4, 1) FIELD(shift_s16, 0, 1, 8, 4, 16, 1) \
  FIELD(shift_s20, 0, 1, 8, 4, 20, 1) FIELD(shift_t20, 0, 1, 4, 4, 20, 1) \
  /* Of vector instructions with three bytes. */ \
  FIELD(qa, 0, 1, 15, 1, 20, 2) FIELD(qb, 0, 1, 8, 3) FIELD(qc, 0, 1, 11, 2, 14, 1) \
  FIELD(qd, 0, 1, 12, 3) FIELD(qe, 0, 1, 4, 3) FIELD(qf, 0, 1, 4, 1, 6, 2) \
  FIELD(qg, 0, 1, 5, 1, 10, 2) FIELD(word, 0, 1, 10, 2) FIELD(bit10, 0, 1, 10, 1) \
  FIELD(bit14, 0, 1, 14, 1) FIELD(offset16, 1, 16, 8, 4) FIELD(step4, 1, 4, 8, 7, 22, 1) \
  FIELD(step8, 1, 8, 8, 7, 22, 1) FIELD(step16, 1, 16, 8, 7, 22, 1) \
  /* Of those with four. */ \
  FIELD(qu, 0, 1, 19, 1, 24, 2) FIELD(qv, 0, 1, 20, 3) FIELD(qx, 0, 1, 14, 2, 0, 1) \
  FIELD(qy, 0, 1, 23, 1, 12, 2) FIELD(qz, 0, 1, 16, 3) FIELD(wide_word, 0, 1, 19, 1, 24, 1) \
  FIELD(fused16, 1, 16, 8, 4, 26, 2) FIELD(funnel16, 1, 16, 8, 2, 23, 1, 12, 2, 19, 1, 24, 2)

// A row has an id, the mnemonic, the word with all operands zero, and the operands' fields.
// These are the instructions that need no macro from assembler.h, or have a special one.
#define OCELLI_XTENSA_BASE(ROW) \
  ROW(kAdd, "add", 0x800000, r, s, t) \
  ROW(kAddN, "add.n", 0xA, r, s, t) \
  ROW(kAddi, "addi", 0xC002, t, s, simm8) \
  ROW(kAddiN, "addi.n", 0xB, r, s, t) \
  ROW(kAddmi, "addmi", 0xD002, t, s, simm8) \
  ROW(kAddx2, "addx2", 0x900000, r, s, t) \
  ROW(kAddx4, "addx4", 0xA00000, r, s, t) \
  ROW(kAddx8, "addx8", 0xB00000, r, s, t) \
  ROW(kSub, "sub", 0xC00000, r, s, t) \
  ROW(kSubx2, "subx2", 0xD00000, r, s, t) \
  ROW(kSubx4, "subx4", 0xE00000, r, s, t) \
  ROW(kSubx8, "subx8", 0xF00000, r, s, t) \
  ROW(kNeg, "neg", 0x600000, r, t) \
  ROW(kAbs, "abs", 0x600100, r, t) \
  ROW(kAnd, "and", 0x100000, r, s, t) \
  ROW(kOr, "or", 0x200000, r, s, t) \
  ROW(kXor, "xor", 0x300000, r, s, t) \
  ROW(kMull, "mull", 0x820000, r, s, t) \
  ROW(kMul16S, "mul16s", 0xD10000, r, s, t) \
  ROW(kMul16U, "mul16u", 0xC10000, r, s, t) \
  ROW(kNsau, "nsau", 0x40F000, t, s) \
  ROW(kExtui, "extui", 0x40000, r, t, shift_s16, op2) \
  ROW(kMovN, "mov.n", 0xD, t, s) \
  ROW(kMovi, "movi", 0xA002, t, split12) \
  ROW(kMoviN, "movi.n", 0xC, s, imm7) \
  ROW(kMoveqz, "moveqz", 0x830000, r, s, t) \
  ROW(kMovnez, "movnez", 0x930000, r, s, t) \
  ROW(kMovltz, "movltz", 0xA30000, r, s, t) \
  ROW(kMovgez, "movgez", 0xB30000, r, s, t) \
  ROW(kSsl, "ssl", 0x401000, s) \
  ROW(kSsr, "ssr", 0x400000, s) \
  ROW(kSsai, "ssai", 0x404000, shift_s4) \
  ROW(kSsa8L, "ssa8l", 0x402000, s) \
  ROW(kSsa8B, "ssa8b", 0x403000, s) \
  ROW(kWsrSar, "wsr.sar", 0x130300, t) \
  ROW(kSll, "sll", 0xA10000, r, s) \
  ROW(kSrl, "srl", 0x910000, r, t) \
  ROW(kSra, "sra", 0xB10000, r, t) \
  ROW(kSrc, "src", 0x810000, r, s, t) \
  ROW(kSlli, "slli", 0x10000, r, s, shift_t20) \
  ROW(kSrli, "srli", 0x410000, r, t, s) \
  ROW(kSrai, "srai", 0x210000, r, t, shift_s20) \
  ROW(kL8Ui, "l8ui", 0x2, t, s, imm8) \
  ROW(kL16Ui, "l16ui", 0x1002, t, s, imm8) \
  ROW(kL16Si, "l16si", 0x9002, t, s, imm8) \
  ROW(kL32I, "l32i", 0x2002, t, s, imm8) \
  ROW(kL32IN, "l32i.n", 0x8, t, s, r) \
  ROW(kL32R, "l32r", 0x1, t, imm16) \
  ROW(kS8I, "s8i", 0x4002, t, s, imm8) \
  ROW(kS16I, "s16i", 0x5002, t, s, imm8) \
  ROW(kS32I, "s32i", 0x6002, t, s, imm8) \
  ROW(kS32IN, "s32i.n", 0x9, t, s, r) \
  ROW(kBeq, "beq", 0x1007, s, t, simm8) \
  ROW(kBne, "bne", 0x9007, s, t, simm8) \
  ROW(kBlt, "blt", 0x2007, s, t, simm8) \
  ROW(kBge, "bge", 0xA007, s, t, simm8) \
  ROW(kBltu, "bltu", 0x3007, s, t, simm8) \
  ROW(kBgeu, "bgeu", 0xB007, s, t, simm8) \
  ROW(kBany, "bany", 0x8007, s, t, simm8) \
  ROW(kBnone, "bnone", 0x7, s, t, simm8) \
  ROW(kBall, "ball", 0x4007, s, t, simm8) \
  ROW(kBnall, "bnall", 0xC007, s, t, simm8) \
  ROW(kBbc, "bbc", 0x5007, s, t, simm8) \
  ROW(kBbs, "bbs", 0xD007, s, t, simm8) \
  ROW(kBbci, "bbci", 0x6007, s, bit, simm8) \
  ROW(kBbsi, "bbsi", 0xE007, s, bit, simm8) \
  ROW(kBeqi, "beqi", 0x26, s, r, simm8) \
  ROW(kBnei, "bnei", 0x66, s, r, simm8) \
  ROW(kBlti, "blti", 0xA6, s, r, simm8) \
  ROW(kBgei, "bgei", 0xE6, s, r, simm8) \
  ROW(kBltui, "bltui", 0xB6, s, r, simm8) \
  ROW(kBgeui, "bgeui", 0xF6, s, r, simm8) \
  ROW(kBeqz, "beqz", 0x16, s, imm12) \
  ROW(kBnez, "bnez", 0x56, s, imm12) \
  ROW(kBltz, "bltz", 0x96, s, imm12) \
  ROW(kBgez, "bgez", 0xD6, s, imm12) \
  ROW(kBeqzN, "beqz.n", 0x8C, s, imm6) \
  ROW(kBnezN, "bnez.n", 0xCC, s, imm6) \
  ROW(kJ, "j", 0x6, imm18) \
  ROW(kJx, "jx", 0xA0, s) \
  ROW(kCall0, "call0", 0x5, imm18) \
  ROW(kCallx0, "callx0", 0xC0, s) \
  ROW(kRet, "ret", 0x80, none) \
  ROW(kRetN, "ret.n", 0xF00D, none) \
  ROW(kCall8, "call8", 0x25, imm18) \
  ROW(kCallx8, "callx8", 0xE0, s) \
  ROW(kEntry, "entry", 0x36, s, imm12) \
  ROW(kRetw, "retw", 0x90, none) \
  ROW(kRetwN, "retw.n", 0xF01D, none) \
  ROW(kMovsp, "movsp", 0x1000, t, s) \
  ROW(kLoop, "loop", 0x8076, s, imm8) \
  ROW(kLoopnez, "loopnez", 0x9076, s, imm8) \
  ROW(kLoopgtz, "loopgtz", 0xA076, s, imm8) \
  ROW(kNop, "nop", 0x20F0, none) \
  ROW(kNopN, "nop.n", 0xF03D, none) \
  ROW(kMemw, "memw", 0x20C0, none)

// The scalar instructions that an ESP8266 lacks.
#define OCELLI_XTENSA_OPTIONS(ROW) \
  ROW(kQuos, "quos", 0xD20000, r, s, t) \
  ROW(kQuou, "quou", 0xC20000, r, s, t) \
  ROW(kRems, "rems", 0xF20000, r, s, t) \
  ROW(kRemu, "remu", 0xE20000, r, s, t) \
  ROW(kMulsh, "mulsh", 0xB20000, r, s, t) \
  ROW(kMuluh, "muluh", 0xA20000, r, s, t) \
  ROW(kMin, "min", 0x430000, r, s, t) \
  ROW(kMax, "max", 0x530000, r, s, t) \
  ROW(kMinu, "minu", 0x630000, r, s, t) \
  ROW(kMaxu, "maxu", 0x730000, r, s, t) \
  ROW(kSext, "sext", 0x230000, r, s, t) \
  ROW(kClamps, "clamps", 0x330000, r, s, t) \
  ROW(kSalt, "salt", 0x720000, r, s, t) \
  ROW(kSaltu, "saltu", 0x620000, r, s, t) \
  ROW(kWfr, "wfr", 0xFA0050, r, s) \
  ROW(kRfr, "rfr", 0xFA0040, r, s) \
  ROW(kAddS, "add.s", 0xA0000, r, s, t) \
  ROW(kSubS, "sub.s", 0x1A0000, r, s, t) \
  ROW(kMulS, "mul.s", 0x2A0000, r, s, t) \
  ROW(kFloatS, "float.s", 0xCA0000, r, s, t) \
  ROW(kUfloatS, "ufloat.s", 0xDA0000, r, s, t) \
  ROW(kTruncS, "trunc.s", 0x9A0000, r, s, t) \
  ROW(kUtruncS, "utrunc.s", 0xEA0000, r, s, t) \
  ROW(kLsi, "lsi", 0x3, t, s, words8) \
  ROW(kSimcall, "simcall", 0x5100, none) \
  ROW(kRsrCcount, "rsr.ccount", 0x3EA00, t)

// The vector unit, which Espressif calls PIE.
#define OCELLI_XTENSA_VECTOR(ROW) \
  ROW(kLdQr, "ld.qr", 0xCD2004, qa, t, offset16) \
  ROW(kStQr, "st.qr", 0xCD6004, qa, t, offset16) \
  ROW(kMvQr, "mv.qr", 0x8F0004, qa, qg) \
  ROW(kVld128Ip, "ee.vld.128.ip", 0x830004, qa, t, step16) \
  ROW(kVld128Xp, "ee.vld.128.xp", 0x8D2004, qa, t, s) \
  ROW(kVldL64Ip, "ee.vld.l.64.ip", 0x890004, qa, t, step8) \
  ROW(kVldL64Xp, "ee.vld.l.64.xp", 0x8D3004, qa, t, s) \
  ROW(kVldH64Ip, "ee.vld.h.64.ip", 0x880004, qa, t, step8) \
  ROW(kVldH64Xp, "ee.vld.h.64.xp", 0x8D6004, qa, t, s) \
  ROW(kVldbc8, "ee.vldbc.8", 0xCD3B04, qa, t) \
  ROW(kVldbc16, "ee.vldbc.16", 0xCD7304, qa, t) \
  ROW(kVldbc32, "ee.vldbc.32", 0xCD7704, qa, t) \
  ROW(kVldbc32Ip, "ee.vldbc.32.ip", 0x820004, qa, t, step4) \
  ROW(kVldbc32Xp, "ee.vldbc.32.xp", 0x8D1004, qa, t, s) \
  ROW(kLd128UsarIp, "ee.ld.128.usar.ip", 0x810004, qa, t, step16) \
  ROW(kLdxq32, "ee.ldxq.32", 0xE0700D0E, qz, qx, t, wide_word, qy) \
  ROW(kVst128Ip, "ee.vst.128.ip", 0x8A0004, qa, t, step16) \
  ROW(kVst128Xp, "ee.vst.128.xp", 0x8D7004, qa, t, s) \
  ROW(kVstL64Ip, "ee.vst.l.64.ip", 0x840004, qa, t, step8) \
  ROW(kVstL64Xp, "ee.vst.l.64.xp", 0xCD4004, qa, t, s) \
  ROW(kVstH64Ip, "ee.vst.h.64.ip", 0x8B0004, qa, t, step8) \
  ROW(kVstH64Xp, "ee.vst.h.64.xp", 0xCD0004, qa, t, s) \
  ROW(kLdQaccLL128Ip, "ee.ld.qacc_l.l.128.ip", 0x4, t, step16) \
  ROW(kLdQaccLH32Ip, "ee.ld.qacc_l.h.32.ip", 0x160004, t, step4) \
  ROW(kLdQaccHL128Ip, "ee.ld.qacc_h.l.128.ip", 0x60004, t, step16) \
  ROW(kLdQaccHH32Ip, "ee.ld.qacc_h.h.32.ip", 0x1E0004, t, step4) \
  ROW(kStQaccLL128Ip, "ee.st.qacc_l.l.128.ip", 0xC0004, t, step16) \
  ROW(kStQaccLH32Ip, "ee.st.qacc_l.h.32.ip", 0x1D0004, t, step4) \
  ROW(kStQaccHL128Ip, "ee.st.qacc_h.l.128.ip", 0xD0004, t, step16) \
  ROW(kStQaccHH32Ip, "ee.st.qacc_h.h.32.ip", 0x120004, t, step4) \
  ROW(kMovi32A, "ee.movi.32.a", 0xCD7104, qa, t, word) \
  ROW(kMovi32Q, "ee.movi.32.q", 0xCD3204, qa, t, word) \
  ROW(kZeroQ, "ee.zero.q", 0xCD7FA4, qa) \
  ROW(kZeroQacc, "ee.zero.qacc", 0x250844, none) \
  ROW(kZeroAccx, "ee.zero.accx", 0x250804, none) \
  ROW(kRurAccx0, "rur.accx_0", 0xE30000, r) \
  ROW(kWurSarByte, "wur.sar_byte", 0xF30D00, t) \
  ROW(kSrcQ, "ee.src.q", 0xCC0304, qe, qd, qa) \
  ROW(kSrcQQup, "ee.src.q.qup", 0xCC0704, qe, qd, qa) \
  ROW(kSrcQLdIp, "ee.src.q.ld.ip", 0xE000000E, qz, t, funnel16, qx, qv) \
  ROW(kVzip8, "ee.vzip.8", 0xCC03D4, qd, qa) \
  ROW(kVzip16, "ee.vzip.16", 0xCC03B4, qd, qa) \
  ROW(kVzip32, "ee.vzip.32", 0xCC03C4, qd, qa) \
  ROW(kVunzip8, "ee.vunzip.8", 0xCC03A4, qd, qa) \
  ROW(kVunzip16, "ee.vunzip.16", 0xCC0384, qd, qa) \
  ROW(kAndq, "ee.andq", 0xCD3004, qa, qf, qg) \
  ROW(kOrq, "ee.orq", 0xCD7004, qa, qf, qg) \
  ROW(kXorq, "ee.xorq", 0xCD3104, qa, qf, qg) \
  ROW(kVsl32, "ee.vsl.32", 0xCD3F04, qe, qa) \
  ROW(kVsr32, "ee.vsr.32", 0xCD3F84, qe, qa) \
  ROW(kVaddsS16, "ee.vadds.s16", 0x8E0064, qa, qb, qc) \
  ROW(kVaddsS16LdIncp, "ee.vadds.s16.ld.incp", 0xE0200D0E, qu, t, qz, qx, qy) \
  ROW(kVaddsS16StIncp, "ee.vadds.s16.st.incp", 0xE408000E, qv, t, qz, qx, qy) \
  ROW(kVaddsS32, "ee.vadds.s32", 0x8E0074, qa, qb, qc) \
  ROW(kVsubsS16, "ee.vsubs.s16", 0x8E20D4, qa, qb, qc) \
  ROW(kVsubsS32, "ee.vsubs.s32", 0x8E20E4, qa, qb, qc) \
  ROW(kVmaxS8, "ee.vmax.s8", 0x8E2044, qa, qb, qc) \
  ROW(kVmaxS32, "ee.vmax.s32", 0x8E2034, qa, qb, qc) \
  ROW(kVminS8, "ee.vmin.s8", 0x8E2074, qa, qb, qc) \
  ROW(kVminS32, "ee.vmin.s32", 0x8E2064, qa, qb, qc) \
  ROW(kVcmpLtS8, "ee.vcmp.lt.s8", 0x8E2014, qa, qb, qc) \
  ROW(kVcmpLtS16, "ee.vcmp.lt.s16", 0x8E00F4, qa, qb, qc) \
  ROW(kVcmpLtS32, "ee.vcmp.lt.s32", 0x8E2004, qa, qb, qc) \
  ROW(kVcmpGtS32, "ee.vcmp.gt.s32", 0x8E00D4, qa, qb, qc) \
  ROW(kVmulS16, "ee.vmul.s16", 0x8E2084, qa, qb, qc) \
  ROW(kVmulU16, "ee.vmul.u16", 0x8E20A4, qa, qb, qc) \
  ROW(kVmulasS16Qacc, "ee.vmulas.s16.qacc", 0x1A2084, qb, qc) \
  ROW(kVmulasS16QaccLdIp, "ee.vmulas.s16.qacc.ld.ip", 0xF001000E, qu, t, fused16, qx, qy) \
  ROW(kVmulasS16QaccLdXp, "ee.vmulas.s16.qacc.ld.xp", 0xF011000E, qu, t, s, qx, qy) \
  ROW(kVsmulasS16Qacc, "ee.vsmulas.s16.qacc", 0x8E20C4, qb, qc, qa) \
  ROW(kVsmulasS16QaccLdIncp, "ee.vsmulas.s16.qacc.ld.incp", 0xE0700C0E, qu, t, qx, qy, qz) \
  ROW(kVmulasS8Qacc, "ee.vmulas.s8.qacc", 0x1A20C4, qb, qc) \
  ROW(kVmulasS8QaccLdXp, "ee.vmulas.s8.qacc.ld.xp", 0xF013000E, qu, t, s, qx, qy) \
  ROW(kSrcmbS8Qacc, "ee.srcmb.s8.qacc", 0xCD7A04, qa, t, bit10) \
  ROW(kSrcmbS16Qacc, "ee.srcmb.s16.qacc", 0xCD7204, qa, t, bit10) \
  ROW(kVmulasS16Accx, "ee.vmulas.s16.accx", 0x1A0084, qb, qc) \
  ROW(kVmulasS8Accx, "ee.vmulas.s8.accx", 0x1A00C4, qb, qc) \
  ROW(kVmulasS8AccxLdIp, "ee.vmulas.s8.accx.ld.ip", 0xF002000E, qu, t, fused16, qx, qy) \
  ROW(kVmulasS8AccxLdIpQup, "ee.vmulas.s8.accx.ld.ip.qup", 0x2000000E, qu, t, fused16, qx, qy, qv, qz) \
  ROW(kSrsAccx, "ee.srs.accx", 0x7E1004, s, t, bit14)

// clang-format on
