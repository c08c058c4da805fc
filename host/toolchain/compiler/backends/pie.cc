// The back end of core/nn/kernels/pie. Cycles are those of the interpreted ESP32-S3 with no cache
// misses: counted for the assembly loops, and measured for the C++ around them.
#include <algorithm>
#include <cstring>

#include "core/nn/kernels/pie/format.h"
#include "host/toolchain/compiler/backends/pie_scale.h"
#include "host/toolchain/compiler/backends/portable.h"

namespace ocelli::compiler {
namespace {

using namespace nn::pie;

// Scratch for inputs. Each batch or band widens the weights again, which costs as much as about
// four pixels, and bands overlap by the rows that their windows share.
constexpr int kBatchBytes = 4096, kLeastBatch = 20, kSlabBytes = 6144, kLeastBand = 2;

// For each tap of the kernel's, which of the filter's it is, or kNoTap.
using TapOrder = std::vector<int>;
constexpr int kNoTap = -1;

void set_digits(int32_t value, int16_t& low, int16_t& high) {
  low = static_cast<int16_t>(value);
  high = static_cast<int16_t>((value - low) >> 16);
}

// A slow channel has the default scale, which leaves its plain sum in QACC.
void append_record(Bytes& bytes, const Filter& filter, int first, const TapOrder& order,
                   const std::array<PieScale, kLanes>& scales, Finish finish) {
  Head head{};
  Constants constants{};
  uint8_t starts[kLanes][5];
  for (int lane = 0; lane < kLanes; ++lane) {
    const PieScale& scale = scales[lane];
    std::memcpy(starts[lane], &scale.start, sizeof starts[lane]);
    head.gains[lane] = scale.gain;
    set_digits(scale.multiplier, constants.multiplier_low[lane], constants.multiplier_high[lane]);
    set_digits(scale.offset, constants.offset_low[lane], constants.offset_high[lane]);
    constants.tie[lane] = static_cast<int16_t>(scale.tie);
    constants.zero[lane] = static_cast<int16_t>(256 * scale.zero + 0x80);
  }
  const Bytes all = bytes_of(starts);
  std::memcpy(head.low, all.data(), sizeof head.low);
  std::memcpy(head.low_rest, &all[16], sizeof head.low_rest);
  std::memcpy(head.high, &all[20], sizeof head.high);
  std::memcpy(head.high_rest, &all[36], sizeof head.high_rest);

  append(bytes, head);
  for (const int tap : order) {
    for (int c = first; c < first + kLanes; ++c) {
      bytes.push_back(tap != kNoTap && c < filter.channels() ? filter.weights_of(c)[tap] : 0);
    }
  }
  pad_to(bytes, kVectorBytes);
  append_all(bytes, std::span(bytes_of(constants).data(), constant_bytes(finish)));
}

struct Packed {
  Kernel kernel;
  // For all groups together: to widen them, and for a pixel but for its taps.
  double widening = 0, finishing = 0;
  int groups = 0;
};

Packed pack_as(Variant variant, const Filter& filter, const TapOrder& order,
               const std::string& name) {
  Packed packed{.kernel = {.set = nn::KernelSetId::kPie, .name = "pie " + name}};
  Bytes slow;
  for (int first = 0; first < filter.channels(); first += kLanes, ++packed.groups) {
    const int lanes = std::min(kLanes, filter.channels() - first);
    std::array<PieScale, kLanes> scales{};
    std::vector<int> misfits;
    const auto fit = [&](Finish finish) {
      misfits.clear();
      for (int lane = 0; lane < lanes; ++lane) {
        const auto scale =
            fit_pie_scale(filter, first + lane, variant.fraction_bits(), finish != kRectified);
        scales[lane] = scale.value_or(PieScale{});
        if (!scale) misfits.push_back(lane);
      }
    };
    Finish finish = filter.rectified() ? kRectified : kSigned;
    fit(finish);
    if (!misfits.empty()) {
      // A slow channel is what marks the group, so one stays slow even if all fit now.
      const int marker = misfits.front();
      if (finish == kRectified) fit(kMended);
      if (misfits.empty()) misfits = {marker}, scales[marker] = {};
      finish = kMended;
    }
    for (const int lane : misfits) {
      const int c = first + lane;
      append(slow, nn::portable::Channel{c, filter.bias_for(c, 0), filter.rescales[c]});
    }
    append_record(packed.kernel.weights, filter, first, order, scales, finish);

    constexpr double kFinishCycles[] = {20, 24, 48}, kMendCycles = 75, kDetourCycles = 6;
    packed.widening += 215 + 4.0 * static_cast<double>(order.size());
    packed.finishing += kFinishCycles[finish] + kMendCycles * static_cast<double>(misfits.size()) +
                        (filter.channels() % kLanes != 0 ? 12 + kDetourCycles * lanes : 0);
  }
  append_all(packed.kernel.weights, slow);

  variant.rectified = filter.rectified();
  variant.slow_channels = slow.size() / sizeof(nn::portable::Channel);
  packed.kernel.variant = load<int32_t>(&variant);
  packed.kernel.scratch_bytes = shared_scratch_bytes(static_cast<int>(order.size()), variant);
  if (!slow.empty()) packed.kernel.name += ", " + std::to_string(variant.slow_channels) + " slow";
  return packed;
}

Packed pack(const Filter& filter, const TapOrder& order, const std::string& name) {
  Packed usual = pack_as({}, filter, order, name);
  const auto is_steep = [](nn::Rescale rescale) { return rescale.shift >= -3; };
  if (std::ranges::none_of(filter.rescales, is_steep)) return usual;
  Packed steep = pack_as({.rectified = 0, .steep = 1, .slow_channels = 0}, filter, order, name);
  return steep.finishing < usual.finishing ? std::move(steep) : std::move(usual);
}

// The portable kernels' costs are a Cortex-M4's, which has a multiply-accumulate instruction.
Kernel slowed(Kernel portable) {
  portable.cycles = [cycles = portable.cycles](int rows) { return 1.8 * cycles(rows); };
  return portable;
}

class Pie : public Backend {
 public:
  CostModel costs() const override {
    CostModel costs = portable_backend().costs();
    costs.set = nn::KernelSetId::kPie;
    costs.step = 500;
    costs.call = 60;
    costs.copy = 3;
    costs.table = 1.7;
    costs.add = 9;
    costs.mul = 14;
    costs.pool_tap = 3;
    costs.softmax = 80;
    costs.quantize = 16;
    costs.linear_sum = 2.3;
    costs.alignment = kVectorBytes;
    costs.stack_bytes = 2048;
    costs.memory = {kS3Cache, kS3FlashLineCycles};
    return costs;
  }

  Kernel matmul(const Filter& filter, const Kernel* /*staged_for*/) const override {
    const nn::reference::Window& window = filter.window();
    if (window.x.dilation != 1 || filter.taps > kMostTaps || matmul_taps(window) > kMostTaps) {
      return slowed(portable_backend().matmul(filter, nullptr));
    }
    const int taps = matmul_taps(window), run = filter.taps / window.y.filter;
    TapOrder order;
    for (int row = 0; row < window.y.filter; ++row) {
      for (int i = 0; i < run_bytes(window); ++i) order.push_back(i < run ? row * run + i : kNoTap);
    }
    const bool in_place = nn::is_pointwise(window) && taps == filter.taps;
    auto [kernel, widening, finishing, groups] = pack(filter, order, in_place ? "1x1" : "windows");

    const int width = window.x.output, pixels = width * window.y.output;
    const int batch =
        in_place ? pixels : std::min(std::max(kBatchBytes / taps, kLeastBatch), pixels);
    kernel.scratch_bytes += (in_place ? 1 : batch) * taps + kGatherSlack;
    kernel.reads_windows = true;
    kernel.pixels_per_pass = batch;
    const double loops = taps > kMostUnrolledTaps ? 10 : taps == kMostUnrolledTaps ? 5 : 0;
    const double gathering = in_place ? 0 : 0.4 * taps + window.y.filter * 300.0 / width;
    const double pixel = finishing + groups * (1.25 * taps - 4 + loops) + gathering;
    kernel.cycles = [=, widening = widening](int rows) {
      return 450 +
             in_pieces(rows * width, batch, [&](int some) { return widening + some * pixel; });
    };
    return std::move(kernel);
  }

  Kernel depthwise(const Filter& filter) const override {
    const nn::reference::Window& window = filter.window();
    const Slab slab(window);
    if (!slab.possible) return slowed(portable_backend().depthwise(filter));
    TapOrder order(slab.taps(), kNoTap);
    for (int tap = 0; tap < filter.taps; ++tap) {
      order[tap / window.x.filter * window.y.dilation * slab.side +
            tap % window.x.filter * window.x.dilation] = tap;
    }
    auto [kernel, widening, finishing, groups] = pack(filter, order, "depthwise");

    const int fitting = (kSlabBytes / slab.row_bytes() - slab.side) / slab.stride + 1;
    const int band = std::min(std::max(fitting, kLeastBand), window.y.output);
    kernel.pixels_per_pass = band * window.x.output;
    kernel.scratch_bytes += slab.rows_for(band) * slab.row_bytes();
    const double pixel = finishing + groups * (2.0 * slab.taps() + (slab.side > 3 ? 3 : -2));
    const double row = window.x.output * pixel + groups * 18;
    const double staging =
        slab.width + groups * (12 + (filter.channels() % kLanes == 0 ? 3 : 6) * window.x.input);
    kernel.cycles = [=, widening = widening + 40 * groups](int rows) {
      return 350 + in_pieces(rows, band, [&](int some) {
               return 300 + widening + some * row + slab.rows_for(some) * staging;
             });
    };
    return std::move(kernel);
  }
};

}  // namespace

const Backend& pie_backend() {
  static const Pie backend;
  return backend;
}

}  // namespace ocelli::compiler
