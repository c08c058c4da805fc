// Perfect stand-ins for a detector, with objects slid across every seam and corner.
#include "core/vision/tile_merger.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include "core/vision/nms.h"

namespace ocelli {
namespace {

constexpr float kSize = 20;
constexpr TilingPrior kPrior = {.target_size = 16, .object_size = kSize};

// What a detector makes of an object in a window; empty for nothing.
using Sight = std::function<Box(const Box& object, const Box& window)>;

TileGrid grid_for(int width, int height) {
  TileGrid grid;
  EXPECT_TRUE(TileGrid::lay(width, height, 96, 96, kPrior, kSize, grid).ok());
  return grid;
}

std::vector<Detection> merged(const TileGrid& grid, const std::vector<Box>& objects,
                              const Sight& sight, float cell = 0) {
  std::vector<Detection> memory(2 * objects.size() + 8);
  TileMerger merger(grid, cell, memory);
  for (int tile = 0; tile < grid.count(); ++tile) {
    const Box window = grid.window(tile);
    size_t count = 0;
    for (const Box& object : objects) {
      if (overlap_area(object, window) == 0) continue;
      const Box box = intersection(sight(object, window), window);
      if (!box.empty()) merger.free_memory()[count++] = {box, 0.5F + tile * 7 % 5 / 10.0F, 0};
    }
    merger.add_tile(tile, count);
  }
  memory.resize(merger.detections().size());
  return memory;
}

Box every_piece(const Box& object, const Box&) { return object; }

Box if_half_shows(const Box& object, const Box& window) {
  return overlap_area(object, window) >= object.area() / 2 ? object : Box{};
}

constexpr float kCell = 10;  // 8 input pixels

Box cell_of_centre(const Box& object, const Box& window) {
  const float x = window.x1 + std::floor((object.centre_x() - window.x1) / kCell) * kCell;
  const float y = window.y1 + std::floor((object.centre_y() - window.y1) / kCell) * kCell;
  return {x, y, x + kCell, y + kCell};
}

// Moves a 3x2 block of objects, `gap` apart, over the frame.
void slide(float width, float height, float gap,
           const std::function<void(const TileGrid&, const std::vector<Box>&)>& check) {
  for (const int side : {215, 300, 480}) {
    const TileGrid grid = grid_for(side, side - 4);
    const float room_x = side - 3 * width - 2 * gap, room_y = side - 4 - 2 * height - gap;
    for (int step = 0; step < 1600 && room_x > 0 && room_y > 0; ++step) {
      const float x = room_x * std::fmod(step * 0.7548777F, 1.0F);
      const float y = room_y * std::fmod(step * 0.5698403F, 1.0F);
      std::vector<Box> objects;
      for (const float top : {y, y + height + gap}) {
        for (const float left : {x, x + width + gap, x + 2 * (width + gap)}) {
          objects.push_back({left, top, left + width, top + height});
        }
      }
      SCOPED_TRACE(testing::Message()
                   << width << "x" << height << " at " << x << "," << y << " in " << side);
      check(grid, objects);
      if (testing::Test::HasFailure()) return;
    }
  }
}

TEST(TileMerger, GivesBackEachObjectWholeHoweverItIsCut) {
  for (const auto& [width, height] : std::vector<std::pair<float, float>>{
           {4, 4}, {20, 20}, {10, 40}, {45, 18}, {60, 60}, {140, 25}, {150, 200}}) {
    slide(width, height, 0.5F, [](const TileGrid& grid, const std::vector<Box>& objects) {
      const std::vector<Detection> found = merged(grid, objects, every_piece);
      ASSERT_EQ(found.size(), objects.size());
      for (const Box& object : objects) {
        ASSERT_TRUE(std::ranges::any_of(
            found, [&](const Detection& d) { return iou(d.box, object) > 0.999F; }));
      }
    });
  }
}

TEST(TileMerger, CountsTouchingAndOverlappingObjectsWhenSliversGoUnseen) {
  for (const float gap : {0.0F, -8.0F}) {
    for (const float size : {14.0F, 20.0F, 30.0F, 45.0F}) {
      slide(size, size, gap, [&](const TileGrid& grid, const std::vector<Box>& objects) {
        ASSERT_EQ(merged(grid, objects, if_half_shows).size(), objects.size());
      });
    }
  }
}

TEST(TileMerger, CountsOnceWhenTilesDisagreeALittle) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> error(-2, 2);
  const Sight shaky = [&](const Box& object, const Box& window) {
    const Box box = if_half_shows(object, window);
    if (box.empty()) return box;
    return Box{box.x1 + error(random), box.y1 + error(random), box.x2 + error(random),
               box.y2 + error(random)};
  };
  slide(kSize, kSize, 2, [&](const TileGrid& grid, const std::vector<Box>& objects) {
    ASSERT_EQ(merged(grid, objects, shaky).size(), objects.size());
  });
}

TEST(TileMerger, CountsCentresThatLandInDifferentCells) {
  slide(kSize, kSize, 0, [](const TileGrid& grid, const std::vector<Box>& objects) {
    ASSERT_EQ(merged(grid, objects, cell_of_centre, kCell).size(), objects.size());
  });
}

TEST(TileMerger, CountsACrowdInALargePhoto) {
  std::mt19937 random(2);
  std::vector<Box> objects;
  for (int y = 0; y + 150 <= 6000; y += 150) {
    for (int x = 0; x + 150 <= 8000; x += 150) {
      const float left = x + random() % 100, top = y + random() % 100;
      objects.push_back({left, top, left + 8 + random() % 40, top + 8 + random() % 40});
    }
  }
  EXPECT_EQ(merged(grid_for(8000, 6000), objects, every_piece).size(), objects.size());
}

TEST(TileMerger, ALowerThresholdOnlyAddsFainterBoxes) {
  constexpr float kSure = 0.5F;
  const TileGrid grid = grid_for(400, 300);
  for (uint32_t seed = 0; seed < 200; ++seed) {
    // Whole pixels and few scores, so that there are many ties.
    const auto merged_from = [&](float threshold) {
      std::mt19937 random(seed);
      const auto any = [&](int count) { return static_cast<float>(random() % count); };
      std::vector<Detection> memory(1000);
      TileMerger merger(grid, 0, memory, kSure);
      for (int tile = 0; tile < grid.count(); ++tile) {
        const Box window = grid.window(tile);
        size_t count = 0;
        for (int i = 0; i < 30; ++i) {
          const float x = window.x1 + 10 * any(11), y = window.y1 + 10 * any(11);
          const Detection box{intersection({x, y, x + 20 + 10 * any(4), y + 30}, window),
                              any(10) / 10, i % 2};
          if (box.score >= threshold) merger.free_memory()[count++] = box;
        }
        sort_best_first(merger.free_memory().first(count));
        merger.add_tile(tile, count);
      }
      memory.resize(merger.detections().size());
      sort_best_first(memory);
      return memory;
    };
    const std::vector<Detection> all = merged_from(0);
    for (const float threshold : {0.15F, 0.35F, kSure}) {
      const std::vector<Detection> some = merged_from(threshold);
      ASSERT_LT(some.size(), all.size());
      ASSERT_LT(all[some.size()].score, threshold) << seed;
      for (size_t i = 0; i < some.size(); ++i) {
        ASSERT_FALSE(ranks_before(some[i], all[i]) || ranks_before(all[i], some[i])) << seed;
      }
    }
  }
}

}  // namespace
}  // namespace ocelli
