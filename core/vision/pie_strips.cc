#include "core/vision/pie_strips.h"

#include <iterator>

#if OCELLI_PIE

asm(R"(
  # The first row starts the sums, and the others add to them.
  .macro ocelli_add_to_sums first, term, sums, flip
    .if !\first
      ee.vld.128.ip q4, \sums, 0
      .ifnb \flip
        ee.xorq q4, q4, \flip
      .endif
      ee.vadds.s16 \term, \term, q4
    .endif
    .ifnb \flip
      ee.xorq \term, \term, \flip
    .endif
    ee.vst.128.ip \term, \sums, 16
  .endm

  # a2 row, a3 sums, a4 sixteens, a5 halfwords: the weight, 0x8080 and 0x8000. Additions saturate
  # as signed, so each byte is taken less 128, and each sum less 32768.
  .macro ocelli_sum_bytes name, first
    ocelli_begin \name
      .irp constant, q5, q6, q7
        ee.vldbc.16 \constant, a5
        addi a5, a5, 2
      .endr
      ee.ld.128.usar.ip q0, a2, 16
      ee.vld.128.ip q1, a2, 16
      ssai 8
      loop a4, 1f
        ee.src.q.qup q3, q0, q1
        ee.vld.128.ip q1, a2, 16
        ee.xorq q3, q3, q6
        ee.zero.q q2
        ee.vzip.8 q2, q3
        ee.vmul.s16 q2, q2, q5
        ee.vmul.s16 q3, q3, q5
        ocelli_add_to_sums \first, q2, a3, q7
        ocelli_add_to_sums \first, q3, a3, q7
1:
    ocelli_end
  .endm
  ocelli_sum_bytes ocelli_pie_start_bytes, 1
  ocelli_sum_bytes ocelli_pie_add_bytes, 0

  # a2 row, a3 sums, a4 eights, a5 halfwords: a factor and a mask, a6 a shift
  .macro ocelli_sum_field name, first
    ocelli_begin \name
      ee.vldbc.16 q5, a5
      addi a5, a5, 2
      ee.vldbc.16 q6, a5
      ee.ld.128.usar.ip q0, a2, 16
      ee.vld.128.ip q1, a2, 16
      ssr a6
      loop a4, 1f
        ee.src.q.qup q2, q0, q1
        ee.andq q2, q2, q6
        ee.vmul.u16 q2, q2, q5
        ee.vld.128.ip q1, a2, 16
        ocelli_add_to_sums \first, q2, a3
1:
    ocelli_end
  .endm
  ocelli_sum_field ocelli_pie_start_field, 1
  ocelli_sum_field ocelli_pie_add_field, 0
)");

extern "C" {
using SumBytes = void(const uint8_t* row, uint16_t* sums, int sixteens, const uint16_t* constants);
using SumField = void(const uint8_t* row, uint16_t* sums, int eights, const uint16_t* constants,
                      int shift);
SumBytes ocelli_pie_start_bytes, ocelli_pie_add_bytes;
SumField ocelli_pie_start_field, ocelli_pie_add_field;
}

namespace ocelli::strips::pie {
namespace {

// Some bits of a pixel, read as a little-endian halfword, and what they are worth in a component.
struct Field {
  uint16_t mask;
  uint8_t shift, factor, plane;
  bool is_second;  // of its component
};

constexpr Field kLittleEndian[] = {
    {0xF800, 11, 1, 0, false}, {0x07E0, 5, 1, 1, false}, {0x001F, 0, 1, 2, false}};
constexpr Field kBigEndian[] = {{0x00F8, 3, 1, 0, false},
                                {0x0007, 0, 8, 1, false},
                                {0xE000, 13, 1, 1, true},
                                {0x1F00, 8, 1, 2, false}};

}  // namespace

void sum_bytes(const Rows& rows, int bytes, uint16_t* sums) {
  for (int row = 0; row < rows.count; ++row) {
    const uint16_t constants[] = {rows.weights[row], 0x8080, 0x8000};
    (row == 0 ? ocelli_pie_start_bytes : ocelli_pie_add_bytes)(rows.top + row * rows.stride, sums,
                                                               (bytes + 15) / 16, constants);
  }
}

void sum_rgb565(const Rows& rows, bool big_endian, int pixels, int plane, uint16_t* sums) {
  const Field* const first = big_endian ? kBigEndian : kLittleEndian;
  const Field* const end = big_endian ? std::end(kBigEndian) : std::end(kLittleEndian);
  for (int row = 0; row < rows.count; ++row) {
    for (const Field* field = first; field != end; ++field) {
      const uint16_t constants[] = {static_cast<uint16_t>(rows.weights[row] * field->factor),
                                    field->mask};
      (row == 0 && !field->is_second ? ocelli_pie_start_field : ocelli_pie_add_field)(
          rows.top + row * rows.stride, sums + field->plane * plane, (pixels + 7) / 8, constants,
          field->shift);
    }
  }
}

}  // namespace ocelli::strips::pie

#endif
