#include "host/train/job/warp.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace ocelli::train {
namespace {

struct PixelRange {
  PixelRange(float from, float to, int limit)
      : begin(std::clamp<int>(std::lround(from), 0, limit)),
        end(std::clamp<int>(std::lround(to), 0, limit)) {}
  int begin, end;
};

// Pixels of one row of the canvas, and where in the picture they come from.
struct Run {
  static constexpr int kMost = 32;

  float x, y, step_x, step_y;
  int count;
  uint8_t* pixels;
};

// In stages of a fixed length, so that the compiler vectorises all but the loads and stores.
#if defined(__x86_64__)
[[gnu::target_clones("avx2", "default")]]
#endif
void paint(const Picture& picture, const ColourMatrix& colours, Run run) {
  const int width = picture.width, height = picture.height;
  const auto within = [](float value, float most) {
    value = value > 0 ? value : 0;
    return value < most ? value : most;
  };
  uint32_t offset[Run::kMost], inside[Run::kMost];
  float across[Run::kMost], down[Run::kMost];
  for (int i = 0; i < Run::kMost; ++i) {
    const float x = run.x + i * run.step_x, y = run.y + i * run.step_y;
    inside[i] = (x >= 0 ? 1 : 0) & (x < width ? 1 : 0) & (y >= 0 ? 1 : 0) & (y < height ? 1 : 0);
    const float left = within(x - 0.5F, width - 1), top = within(y - 0.5F, height - 1);
    const int column = std::min<int>(left, width - 2), row = std::min<int>(top, height - 2);
    across[i] = left - column;
    down[i] = top - row;
    offset[i] = 3U * (row * width + column);
  }

  uint32_t corners[4][Run::kMost], result[Run::kMost];
  const uint8_t *const upper = picture.pixels.data(), *const lower = upper + size_t{3} * width;
  for (int i = 0; i < Run::kMost; ++i) {
    std::memcpy(&corners[0][i], upper + offset[i], sizeof(uint32_t));
    std::memcpy(&corners[1][i], upper + offset[i] + 3, sizeof(uint32_t));
    std::memcpy(&corners[2][i], lower + offset[i], sizeof(uint32_t));
    std::memcpy(&corners[3][i], lower + offset[i] + 3, sizeof(uint32_t));
  }

  for (int i = 0; i < Run::kMost; ++i) {
    const auto channel = [&](int shift) {
      const auto at = [&](int corner) {
        return static_cast<float>(static_cast<int>(corners[corner][i] >> shift & 255));
      };
      const float above = at(0) + across[i] * (at(1) - at(0));
      return above + down[i] * (at(2) + across[i] * (at(3) - at(2)) - above);
    };
    const float red = channel(0), green = channel(8), blue = channel(16);
    const auto mix = [&](const std::array<float, 4>& m) {
      return std::clamp(static_cast<int>(m[0] * red + m[1] * green + m[2] * blue + m[3]), 0, 255);
    };
    result[i] = mix(colours[0]) | mix(colours[1]) << 8 | mix(colours[2]) << 16;
  }

  for (int i = 0; i < run.count; ++i, run.pixels += 3) {
    if (inside[i] != 0) std::memcpy(run.pixels, &result[i], 3);
  }
}

}  // namespace

Affine Affine::placing(const Box& window, float width, float height, float angle, float x,
                       float y) {
  const float scale_x = width / window.width(), scale_y = height / window.height();
  const float cosine = std::cos(angle), sine = std::sin(angle);
  Affine map{cosine * scale_x, -sine * scale_y, 0, sine * scale_x, cosine * scale_y, 0};
  map.x0 = x - map.xx * window.centre_x() - map.xy * window.centre_y();
  map.y0 = y - map.yx * window.centre_x() - map.yy * window.centre_y();
  return map;
}

Affine Affine::inverse() const {
  const float d = xx * yy - xy * yx;
  return {yy / d, -xy / d, (xy * y0 - yy * x0) / d, -yx / d, xx / d, (yx * x0 - xx * y0) / d};
}

Box Affine::apply(const Box& box) const {
  const float x = xx * box.centre_x() + xy * box.centre_y() + x0;
  const float y = yx * box.centre_x() + yy * box.centre_y() + y0;
  const float half_width = std::hypot(xx * box.width(), xy * box.height()) / 2;
  const float half_height = std::hypot(yx * box.width(), yy * box.height()) / 2;
  return {x - half_width, y - half_height, x + half_width, y + half_height};
}

ColourMatrix colour_matrix(const ColourChange& change) {
  // Rodrigues' rotation about (1, 1, 1), with the part off that axis scaled by the saturation.
  const float keep = change.saturation * std::cos(change.hue);
  const float turn = change.saturation * std::sin(change.hue) / std::sqrt(3.0F);
  const float gain = change.brightness * change.contrast;
  const float by_distance[3] = {keep, -turn, turn};
  ColourMatrix matrix{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      matrix[row][column] = gain * ((1 - keep) / 3 + by_distance[(3 + column - row) % 3]);
    }
    matrix[row][3] = 118 * change.brightness * (1 - change.contrast) + 0.5F;  // the half rounds
  }
  return matrix;
}

void warp(const Picture& picture, const Affine& placement, const ColourMatrix& colours,
          const Box& region, const Canvas& canvas) {
  const Affine back = placement.inverse();
  const PixelRange columns(region.x1, region.x2, canvas.width);
  const PixelRange rows(region.y1, region.y2, canvas.height);
  for (int row = rows.begin; row < rows.end; ++row) {
    for (int column = columns.begin; column < columns.end; column += Run::kMost) {
      const float u = column + 0.5F, v = row + 0.5F;
      paint(picture, colours,
            {back.xx * u + back.xy * v + back.x0, back.yx * u + back.yy * v + back.y0, back.xx,
             back.yx, std::min(Run::kMost, columns.end - column),
             canvas.pixels + (static_cast<size_t>(row) * canvas.width + column) * 3});
    }
  }
}

void fill(const Box& region, uint32_t colour, const Canvas& canvas) {
  const PixelRange columns(region.x1, region.x2, canvas.width);
  const PixelRange rows(region.y1, region.y2, canvas.height);
  for (size_t y = rows.begin; y < static_cast<size_t>(rows.end); ++y) {
    for (int x = columns.begin; x < columns.end; ++x) {
      std::memcpy(canvas.pixels + (y * canvas.width + x) * 3, &colour, 3);
    }
  }
}

}  // namespace ocelli::train
