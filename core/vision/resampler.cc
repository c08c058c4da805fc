// The filter is separable. The rows under an output row are summed into a short strip on the
// stack, and the strip is then summed across.
#include "core/vision/resampler.h"

#include <cstring>

#include "core/base/linked.h"
#include "core/vision/pie_strips.h"
#include "core/vision/strips.h"

namespace ocelli {
namespace {

using Axis = Resampler::Axis;
using pixel_formats::Rgb;

constexpr int32_t kOne = 1 << 16;

// Past this reduction, a box covers only the middle of its share of the frame.
constexpr int kMaxBox = 100;

// The strip's length changes only the speed and the stack, never the result.
constexpr int kStripPixels = sizeof(void*) == 8 ? 2048 : 112;
static_assert(kStripPixels >= kMaxBox + 4 && kStripPixels % strips::pie::kMultiple == 0);

int64_t to_fixed(float pixels) {
  const float bounded = std::clamp(pixels, -1e6F, 1e6F);
  const auto whole = static_cast<int32_t>(bounded);
  return int64_t{whole} * kOne + static_cast<int32_t>((bounded - whole) * kOne);
}

// Lays `count` output pixels from `from` to `to`, on an axis of `size` upright pixels. `flipped`
// says that the stored pixels run the other way.
Axis lay_axis(float from, float to, int count, int size, bool flipped, int bytes) {
  const int64_t extent = int64_t{size} * kOne;
  int64_t low = flipped ? extent - to_fixed(from) : to_fixed(from);
  int64_t high = flipped ? extent - to_fixed(to) : to_fixed(to);
  Axis axis;
  axis.count = count;
  axis.bytes = bytes;
  axis.reversed = high < low;
  if (axis.reversed) std::swap(low, high);

  const int64_t step = std::max<int64_t>((high - low + count / 2) / count, 1);
  const int64_t first_centre = low + step / 2;
  const auto centres_before = [&](int64_t position) {
    return static_cast<int>(
        std::clamp<int64_t>((position - first_centre + step - 1) / step, 0, count));
  };
  axis.begin = centres_before(0);
  axis.end = centres_before(extent);
  if (axis.begin == axis.end) return axis;
  axis.step = static_cast<int32_t>(std::min(step, extent));
  axis.box = std::clamp<int32_t>(axis.step, kOne, kMaxBox * kOne);
  axis.limit = static_cast<int32_t>(extent - axis.box);
  axis.origin = static_cast<int32_t>(first_centre + axis.begin * step - axis.box / 2);
  return axis;
}

// One output row's work.
struct Job {
  const uint8_t* pixels;
  const Axis& x;
  const Axis& y;
  int32_t top;  // where its box starts on the y axis
  uint8_t* output;
  int output_step;  // from pixel to pixel: 1 or 3, and negative for a reversed axis

  bool grey() const { return output_step == 1 || output_step == -1; }
  ptrdiff_t offset(int column) const {
    return static_cast<ptrdiff_t>(top >> 16) * y.bytes + static_cast<ptrdiff_t>(column) * x.bytes;
  }
};

// Weights for the stored rows under an output row.
struct Rows {
  int count = 0;
  uint16_t weights[kMaxBox + 1];

  // Rounding the running total keeps the sum at exactly 2^bits.
  Rows(const Job& job, int bits) {
    const uint32_t box = job.y.box;
    uint32_t covered = kOne - (job.top & (kOne - 1));
    for (uint32_t given = 0; given < 1U << bits; covered += kOne) {
      const uint32_t total = ((std::min(covered, box) << bits) + box / 2) / box;
      weights[count++] = total - given;
      given = total;
    }
  }
};

// Fills a strip with `count` pixels from column `first` on, wherever in memory those lie.
template <typename Format>
void gather_rows(const Job& job, const Rows& rows, int first, int count, uint16_t* strip) {
  const uint8_t* const pixels = job.pixels;
  const ptrdiff_t across = job.x.bytes, down = job.y.bytes;
  const uint16_t* const last_weight = rows.weights + rows.count;
  for (ptrdiff_t top = job.offset(first); count > 0; --count, top += across) {
    strips::LaneMean<typename Format::Model> column;
    ptrdiff_t offset = top;
    for (const uint16_t* weight = rows.weights; weight != last_weight; ++weight, offset += down) {
      uint32_t lanes[Format::Model::kLanes];
      Format::read(pixels, offset, lanes);
      column.add_lanes(lanes, *weight);
    }
#pragma GCC unroll 3
    for (const uint32_t sum : column.sums) *strip++ = sum;
  }
}

// The same, for pixels that are adjacent in memory.
template <typename Strip>
void add_rows(const Job& job, const Rows& rows, int first, int count,
              typename Strip::Element* strip) {
  using Add = void (*)(strips::RowGroup, int, typename Strip::Element*);
  static constexpr Add kAdd[] = {Strip::template add_rows<1>, Strip::template add_rows<2>,
                                 Strip::template add_rows<3>, Strip::template add_rows<4>};
  const uint8_t* top = job.pixels + job.offset(first);
  const ptrdiff_t stride = job.y.bytes;
  for (int row = 0; row < rows.count; row += 4) {
    kAdd[std::min(rows.count - row, 4) - 1](
        {top + row * stride, stride, rows.weights + row, row == 0}, count, strip);
  }
}

template <int kChannels>
void put(const Rgb& colour, uint8_t* output) {
  if (kChannels == 1) {
    output[0] = colour.luma();
  } else {
    output[0] = colour.red;
    output[1] = colour.green;
    output[2] = colour.blue;
  }
}

// Makes `count` output pixels from boxes that begin at `start` in the strip, `step` apart.
template <typename Strip, int kChannels>
[[gnu::noinline]] void sum_across(const typename Strip::Element* strip, uint32_t start,
                                  uint32_t step, uint32_t box, int count, uint8_t* output,
                                  int output_step) {
  using Mean = typename Strip::Mean;
  constexpr int kElements = Strip::kElements;
  const uint32_t whole_weight = UINT32_MAX / box >> (16 - Mean::kBits);
  for (uint8_t* const end = output + count * output_step; output != end;
       output += output_step, start += step) {
    ptrdiff_t at = (start >> 16) * kElements;
    const ptrdiff_t last = ((start + box - 1) >> 16) * kElements;
    const uint32_t first_weight = (kOne - (start & (kOne - 1))) * whole_weight >> 16;
    uint32_t last_weight = (1 << Mean::kBits) - first_weight;
    Mean mean;
    mean.add(strip, at, first_weight);
    // The loop is too short to repay what a compiler would set up to count it.
    for (at += kElements; at < last; at = strips::in_register(at + kElements)) {
      mean.add(strip, at, whole_weight);
      last_weight -= whole_weight;
    }
    mean.add(strip, last, last_weight);
    put<kChannels>(mean.colour(), output);
  }
}

template <typename Strip, auto kSumDown = add_rows<Strip>, int kPlanes = 1>
void resample_by_strips(const Job& job) {
  constexpr int kOdd = Strip::kPixelMultiple - 1;
  const Axis& x = job.x;
  const Rows rows(job, Strip::kDownBits);
  alignas(16) typename Strip::Element strip[kStripPixels * Strip::kElements * kPlanes];
  const int per_strip = ((kStripPixels - 3) * kOne - x.box) / x.step + 1;
  for (int i = x.begin, count = 0; i < x.end; i += count) {
    // A box that has been pushed back inside the frame is out of step, and goes alone.
    const int32_t start = x.start(i);
    count = start != x.unbounded_start(i)
                ? 1
                : std::min<int>(
                      {per_strip, x.end - i, static_cast<int>((x.limit - start) / x.step + 1)});
    const int first = (start >> 16) & ~kOdd;
    const int last = ((start + (count - 1) * x.step + x.box - 1) >> 16) | kOdd;
    kSumDown(job, rows, first, last + 1 - first, strip);
    (job.grey() ? sum_across<Strip, 1>
                : sum_across<Strip, 3>)(strip, start - first * kOne, x.step, x.box, count,
                                        job.output + (i - x.begin) * job.output_step,
                                        job.output_step);
  }
}

#if OCELLI_PIE
strips::pie::Rows vector_rows(const Job& job, const Rows& rows, int first) {
  return {job.pixels + job.offset(first), job.y.bytes, rows.weights, rows.count};
}

template <int kPixelBytes>
void sum_vector_bytes(const Job& job, const Rows& rows, int first, int count, uint16_t* strip) {
  strips::pie::sum_bytes(vector_rows(job, rows, first), count * kPixelBytes, strip);
}

template <bool kBigEndian>
void sum_vector_rgb565(const Job& job, const Rows& rows, int first, int count, uint16_t* strip) {
  strips::pie::sum_rgb565(vector_rows(job, rows, first), kBigEndian, count, kStripPixels, strip);
}

template <int kPixelBytes, typename Mean>
void resample_by_vectors(const Job& job, strips::ByteSums<kPixelBytes, Mean> strip) {
  resample_by_strips<decltype(strip), sum_vector_bytes<kPixelBytes>>(job);
}

template <bool kBigEndian>
void resample_by_vectors(const Job& job, strips::Rgb565Sums<kBigEndian> /*strip*/) {
  resample_by_strips<strips::pie::PlanarRgb565<kStripPixels>, sum_vector_rgb565<kBigEndian>, 3>(
      job);
}

// Whether reading past the end of the rows under `job` stays inside the frame.
bool may_overread(const ImageView& image, const Job& job) {
  const int below = image.height - 1 - ((job.top + job.y.box - 1) >> 16);
  return below > 0 && image.width * job.x.bytes >= strips::pie::kOverread;
}
#endif

// For a window on whole pixels at its own size, as tiles often are.
template <typename Format, int kChannels>
void convert(const Job& job) {
  const uint8_t* const pixels = job.pixels;
  const ptrdiff_t step = job.x.bytes, output_step = job.output_step;
  ptrdiff_t offset = job.offset(job.x.origin >> 16);
  uint8_t* const end = job.output + (job.x.end - job.x.begin) * output_step;
  for (uint8_t* output = job.output; output != end; output += output_step, offset += step) {
    uint32_t lanes[Format::Model::kLanes];
    Format::read(pixels, offset, lanes);
#pragma GCC unroll 3
    for (uint32_t& lane : lanes) lane <<= 24;
    put<kChannels>(Format::Model::to_rgb(lanes), output);
  }
}

// `Strip` is the format's fast kind, which reaches up to boxes of `kLargestBox`.
template <typename Format, typename Strip, int kLargestBox = kMaxBox>
void resample(const ImageView& image, const Job& job) {
  const bool unscaled =
      job.x.step == kOne && job.x.origin % kOne == 0 && job.y.box == kOne && job.top % kOne == 0;
  if (unscaled) {
    job.grey() ? convert<Format, 1>(job) : convert<Format, 3>(job);
  } else if (!image.sideways() && image.width % Strip::kPixelMultiple == 0 &&
             std::max(job.x.box, job.y.box) <= kLargestBox * kOne) {
#if OCELLI_PIE
    if (may_overread(image, job)) return resample_by_vectors(job, Strip{});
#endif
    resample_by_strips<Strip>(job);
  } else {
    resample_by_strips<strips::LaneSums<typename Format::Model>, gather_rows<Format>>(job);
  }
}

using Resample = void (*)(const ImageView&, const Job&);

// validate() refuses the formats that this build leaves out.
constexpr Resample if_linked(int format, Resample code) {
  return (OCELLI_LINKED_PIXEL_FORMATS >> format & 1) != 0 ? code : nullptr;
}

}  // namespace

Resampler::Resampler(const ImageView& image, const Box& window, int width, int height, int channels,
                     uint8_t padding)
    : image_(image), channels_(channels), padding_(padding) {
  const Rotation turn = image.rotation;
  int across = pixel_bytes(image.format), down = image.row_stride();
  if (image.sideways()) std::swap(across, down);
  x_ = lay_axis(window.x1, window.x2, width, image.upright_width(),
                turn == Rotation::k90 || turn == Rotation::k180, across);
  y_ = lay_axis(window.y1, window.y2, height, image.upright_height(),
                turn == Rotation::k180 || turn == Rotation::k270, down);
}

void Resampler::row(int y, uint8_t* destination) const {
  using namespace pixel_formats;
  using namespace strips;
  constexpr int kMax565 = Rgb565Sums<false>::kMaxBox;
  // In the order of PixelFormat.
  static constexpr Resample kResample[] = {
      if_linked(0, resample<Bytes<3>, LaneSums<Bytes<3>>>),
      if_linked(1, resample<Bytes<3, true>, LaneSums<Bytes<3, true>>>),
      if_linked(2, resample<Rgb565<false>, Rgb565Sums<false>, kMax565>),
      if_linked(3, resample<Rgb565<true>, Rgb565Sums<true>, kMax565>),
      if_linked(4, resample<Yuv422<true>, YuvSums<true>>),
      if_linked(5, resample<Yuv422<false>, YuvSums<false>>),
      if_linked(6, resample<Bytes<1>, LaneSums<Bytes<1>>>)};

  const int index = y_.reversed ? y_.count - 1 - y : y;
  const int visible = index >= y_.begin && index < y_.end ? x_.end - x_.begin : 0;
  if (visible < x_.count) std::memset(destination, padding_, x_.count * channels_);
  if (visible == 0) return;
  const int first = x_.reversed ? x_.count - 1 - x_.begin : x_.begin;
  kResample[static_cast<int>(image_.format)](
      image_, {image_.pixels, x_, y_, y_.start(index), destination + first * channels_,
               x_.reversed ? -channels_ : channels_});
}

void Resampler::all_rows(uint8_t* destination) const {
  for (int y = 0; y < y_.count; ++y) row(y, destination + size_t{1} * y * x_.count * channels_);
}

}  // namespace ocelli
