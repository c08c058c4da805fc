#include "host/train/federation/delta.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/fields.h"
#include "host/base/error.h"
#include "host/toolchain/compiler/bytes.h"

namespace ocelli::federation {
namespace {

using compiler::append;

constexpr float kUnchanged = 1e-5F;  // a block that moved less waits for a later round

// A block is a step, as the high half of a float32, and then words of digits in base `levels`. With
// a step of 0 it has no words, so what is frozen costs almost nothing.
struct Packing {
  explicit Packing(int count) : levels(count), middle(count / 2) {
    for (uint64_t range = levels; range <= uint64_t{1} << 32; range *= levels) ++per_word;
    per_block = round_up(60, per_word);
  }

  uint32_t levels;
  int middle;
  size_t per_word = 0, per_block = 0;
};

float step_of(uint32_t high_half) { return std::bit_cast<float>(high_half << 16); }

void encode_part(std::span<const float> values, const float* base, int levels, Bytes& bytes) {
  append(bytes, static_cast<uint16_t>(levels));
  if (levels == 0) return compiler::append_all(bytes, values);
  const Packing packing(levels);
  for (size_t first = 0; first < values.size(); first += packing.per_block) {
    const size_t end = std::min(values.size(), first + packing.per_block);
    float most = 0;
    for (size_t i = first; i < end; ++i) most = std::max(most, std::abs(values[i] - base[i]));
    // Rounded up, so that no digit is out of range.
    const uint16_t step =
        most < kUnchanged ? 0 : (std::bit_cast<uint32_t>(most / packing.middle) >> 16) + 1;
    append(bytes, step);
    if (step == 0) continue;
    const float scale = 1 / step_of(step), offset = packing.middle + 0.5F;
    for (size_t start = first; start < end; start += packing.per_word) {
      uint32_t word = 0;
      for (size_t i = std::min(end, start + packing.per_word); i-- > start;) {
        word = word * packing.levels + static_cast<int>((values[i] - base[i]) * scale + offset);
      }
      append(bytes, word);
    }
  }
}

void encode_whole(std::span<const float> values, int levels, Bytes& bytes) {
  encode_part(values, Weights(values.size()).data(), levels, bytes);
}

// `values` holds the base.
void decode_part(wire::Reader& reader, std::span<float> values) {
  const auto levels = static_cast<int>(reader.take(2));
  if (levels == 0) {
    for (float& value : values) value = reader.take_float();
    return;
  }
  if (levels < 3 || levels % 2 == 0) throw Error("its weights are rounded to {} levels", levels);
  const Packing packing(levels);
  for (size_t first = 0; first < values.size(); first += packing.per_block) {
    const size_t end = std::min(values.size(), first + packing.per_block);
    const float step = step_of(reader.take(2));
    if (step == 0) continue;
    for (size_t start = first; start < end; start += packing.per_word) {
      auto word = static_cast<uint32_t>(reader.take(4));
      for (size_t i = start; i < std::min(end, start + packing.per_word); ++i) {
        values[i] += step * (static_cast<int>(word % packing.levels) - packing.middle);
        word /= packing.levels;
      }
    }
  }
}

}  // namespace

Bytes encode_weights(const Handshake& handshake, const Weights& weights, const Weights& base,
                     Precision precision) {
  Bytes bytes;
  const std::span all(weights);
  encode_part(all.first(handshake.filters), base.data(), precision.filters, bytes);
  encode_part(all.first(handshake.statistics).subspan(handshake.filters), &base[handshake.filters],
              precision.channels, bytes);
  encode_whole(all.subspan(handshake.statistics), precision.gradient, bytes);
  return bytes;
}

Weights decode_weights(const Handshake& handshake, std::span<const uint8_t> bytes,
                       const Weights& base) {
  Weights weights(base.begin(), base.begin() + handshake.statistics);
  weights.resize(handshake.size);
  const std::span all(weights);
  wire::Reader reader(bytes);
  decode_part(reader, all.first(handshake.filters));
  decode_part(reader, all.first(handshake.statistics).subspan(handshake.filters));
  decode_part(reader, all.subspan(handshake.statistics));
  if (!reader.finished()) {
    throw Error("its {} bytes are too {} for the model's {} values", bytes.size(),
                reader.ok() ? "many" : "few", handshake.size);
  }
  if (!std::ranges::all_of(weights, [](float value) { return std::isfinite(value); })) {
    throw Error("it holds values that are not finite");
  }
  return weights;
}

void round_gradient(const Handshake& handshake, Weights& weights) {
  const std::span gradient = std::span(weights).subspan(handshake.statistics);
  Bytes bytes;
  encode_whole(gradient, kGradientLevels, bytes);
  std::ranges::fill(gradient, 0);
  wire::Reader reader(bytes);
  decode_part(reader, gradient);
}

}  // namespace ocelli::federation
