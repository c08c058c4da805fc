// The back end of core/nn/kernels/helium.
#include <algorithm>
#include <optional>

#include "core/nn/kernels/helium/format.h"
#include "host/toolchain/compiler/backends/portable.h"

namespace ocelli::compiler {
namespace {

using namespace nn::helium;

// Scratch. Shorter runs of pixels reload weights and scales more often.
constexpr int kMostSlots = 96;
constexpr int kMostStripBytes = 6144;

// A multiplier that divides by 2^-shift as the reference does, if there is one. VQRDMLASH rounds
// ties up, which is right for positive numbers. Adding 1 to the multiplier nudges ties away from
// zero, and moves no other number past one while it is below 2^(31 + shift).
std::optional<int32_t> exact_divisor(const Filter& filter, int channel) {
  const auto [multiplier, shift] = filter.rescales[channel];
  if (shift > 0) return {};
  // The reference would wrap round as it added the zero point to a product near the limits.
  if (shift == 0) return multiplier < kOne - 256 ? std::optional(kOne) : std::nullopt;
  const int32_t divisor = 1 << (31 + shift);
  if (filter.rectified()) return divisor;
  const bool larger_saturate = divisor >> -shift >= 512;
  const auto [low, high] = filter.range(channel);
  if (larger_saturate || std::max(-low, high) < divisor) return divisor + 1;
  return {};
}

Rounding rounding_for(const Filter& filter) {
  for (int channel = 0; channel < filter.channels(); ++channel) {
    if (!exact_divisor(filter, channel)) return Rounding::kByShifting;
  }
  return Rounding::kByMultiplying;
}

int quads_of(const Filter& filter) { return 2 * divide_up(filter.channels(), kGroup); }

Kernel begin_kernel(const Filter& filter) {
  const Rounding rounding = rounding_for(filter);
  return {.set = nn::KernelSetId::kHelium,
          .name = rounding == Rounding::kByMultiplying ? "helium" : "helium, shifting",
          .variant = static_cast<int>(rounding)};
}

bool shifts(const Kernel& kernel) { return Rounding{kernel.variant} == Rounding::kByShifting; }

void append_scales(Kernel& kernel, const Filter& filter) {
  for (int quad = 0; quad < quads_of(filter); ++quad) {
    Scales scales{};
    for (int lane = 0; lane < kQuad; ++lane) {
      const int channel = channel_at(quad * kQuad + lane);
      if (channel >= filter.channels()) continue;
      const auto [multiplier, shift] = filter.rescales[channel];
      scales.bias[lane] = filter.bias_for(channel, 0);
      scales.multiplier[lane] = multiplier;
      scales.divisor[lane] = shifts(kernel) ? shift : exact_divisor(filter, channel).value_or(0);
    }
    append(kernel.weights, scales);
  }
}

// Zero past the last channel or tap.
int8_t weight_at(const Filter& filter, int place, int tap) {
  const int channel = channel_at(place);
  return channel < filter.channels() && tap < filter.taps ? filter.weights_of(channel)[tap] : 0;
}

// The figures from here on are instructions, as counted in the code that clang 16 makes.
double finish_cost(int channels, int pixels, bool shifting) {
  const int groups = divide_up(channels, kGroup);
  return 22 + groups * (shifting ? 80 + 34 * pixels : 14 + 14 * pixels) +
         (channels % kGroup != 0 ? pixels : 0);
}

double matmul_cost(int channels, int chunks, int pixels, bool shifting) {
  const int quads = 2 * divide_up(channels, kGroup);
  const int pairs = pixels / 2;
  const int turns = divide_up(std::max(chunks - kUnrolledChunks, 0), kLoopChunks);
  const int tile = 14 * chunks + (chunks > 1 ? 0 : 1) + (turns > 0 ? 3 * turns + 2 : 0);
  return 40 + finish_cost(channels, pixels, shifting) +
         (pairs > 0 ? 9 + quads * (12 + (turns > 0 ? 4 : 0) + pairs * tile) : 0) +
         (pixels % 2 != 0 ? 20 + quads * (14 + 10 * chunks) : 0);
}

double depthwise_cost(const Depthwise& shape, int rows, int pixels, bool shifting) {
  const int together = !shape.is_unrolled() || shape.chunks == 1 ? 4 : shape.chunks == 4 ? 1 : 2;
  const int chunks = together * shape.chunks;
  const int columns = std::min(shape.columns(pixels), shape.across.input);
  const int sweep = shape.is_unrolled() ? 6 + chunks + pixels * (2 * chunks + 3)
                                        : 14 + pixels * (15 * shape.chunks + 22);
  const int bands = shape.bands * (16 + 6 * columns) + rows * (2 + 2 * columns);
  return 100 + 24 * rows + in_pieces(shape.channels, kSlice, [&](int channels) {
           const int sweeps = divide_up(channels, kGroup) * kGroup / together;
           return 50 + bands + sweeps * sweep + finish_cost(channels, pixels, shifting);
         });
}

class Helium : public Backend {
 public:
  CostModel costs() const override {
    return {.set = nn::KernelSetId::kHelium,
            .step = 260,
            .call = 20,
            .copy = 0.13,
            .table = 0.25,
            .add = 8.5,
            .mul = 4,
            .pool_tap = 1.5,
            .softmax = 20,
            .quantize = 5,
            .alignment = 16,
            .patch_bytes = 5376,
            .stack_bytes = 896,
            .ram_weight = 0.04,
            .cache_bytes = 0,
            .cache_penalty = 0,
            .linear_sum = 2.75};
  }

  Kernel matmul(const Filter& filter, const Kernel* /*staged_for*/) const override {
    Kernel kernel = begin_kernel(filter);
    append_scales(kernel, filter);
    const int chunks = divide_up(filter.taps, kChunk);
    for (int quad = 0; quad < quads_of(filter); ++quad) {
      for (int chunk = 0; chunk < chunks; ++chunk) {
        for (int i = 0; i < kQuad * kChunk; ++i) {
          kernel.weights.push_back(
              weight_at(filter, quad * kQuad + i / kChunk, chunk * kChunk + i % kChunk));
        }
      }
    }
    const int width = filter.window().x.output;
    const int channels = filter.channels();
    const int slots = static_cast<int>(std::min<int64_t>(
        kMostSlots, int64_t{width} * filter.window().y.output * divide_up(channels, kGroup)));
    kernel.scratch_bytes = slots * kSlotBytes;
    kernel.tile = 2;
    kernel.cycles = [=, shifting = shifts(kernel)](int rows) {
      return 80 + in_pieces(rows * width, slots, [&](int pixels) {
               return 35 + in_pieces(channels, slots / pixels * kGroup, [&](int some) {
                        return matmul_cost(some, chunks, pixels, shifting);
                      });
             });
    };
    return kernel;
  }

  Kernel depthwise(const Filter& filter) const override {
    const nn::reference::Window window = filter.window();
    if (!Depthwise::takes(window)) return portable_backend().depthwise(filter);
    const Depthwise shape(window);
    Kernel kernel = begin_kernel(filter);
    const int words = kQuad * shape.chunks;
    for (int word = 0; word < words; ++word) append(kernel.weights, shape.word_offset(word));
    append_scales(kernel, filter);
    for (int place = 0; place < kQuad * shape.quads(); ++place) {
      for (int i = 0; i < words * kBandRows; ++i) {
        const int x = i / kBandRows / shape.bands;
        const int y = i % (kBandRows * shape.bands);
        kernel.weights.push_back(
            x < window.x.filter ? weight_at(filter, place, y * window.x.filter + x) : 0);
      }
    }
    // Rows are cut into runs of equal length.
    const int width = window.x.output;
    const int most =
        divide_up(width, divide_up(width, std::max(kMostStripBytes / shape.output_bytes(), 1)));
    kernel.scratch_bytes = shape.fixed_bytes() + most * shape.output_bytes();
    const double row = in_pieces(width, most, [&](int pixels) {
      return depthwise_cost(shape, window.y.filter, pixels, shifts(kernel));
    });
    kernel.cycles = [row](int rows) { return 130 + rows * row; };
    return kernel;
  }
};

}  // namespace

const Backend& helium_backend() {
  static const Helium backend;
  return backend;
}

}  // namespace ocelli::compiler
