#include "host/toolchain/compiler/allocate.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "host/base/error.h"

namespace ocelli::compiler {
namespace {

constexpr int64_t kUnplaced = -1;
constexpr int64_t kMaxArenaBytes = 1 << 29;

// Our offset less `other`'s must not lie strictly between `low` and `high`.
struct Conflict {
  int other;
  int64_t low, high;
};

// Of b's offset less a's. It is empty if `low` is not below `high`.
Conflict conflict(const Block& a, const Block& b) {
  Conflict range{0, INT64_MAX, INT64_MIN};
  int64_t first = 0, end = 0;  // the rows of b that are alive at some time with this row of a
  for (int64_t row = 0; row < std::ssize(a.rows); ++row) {
    while (first < std::ssize(b.rows) && b.rows[first].death < a.rows[row].birth) ++first;
    while (end < std::ssize(b.rows) && b.rows[end].birth <= a.rows[row].death) ++end;
    if (first >= end) continue;
    range.low = std::min(range.low, row * a.row_bytes - end * b.row_bytes);
    range.high = std::max(range.high, (row + 1) * a.row_bytes - first * b.row_bytes);
  }
  return range;
}

class Packer {
 public:
  Packer(const std::vector<Block>& blocks, int alignment)
      : blocks_(blocks), alignment_(alignment), conflicts_(blocks.size()) {
    for (int a = 0; a < std::ssize(blocks); ++a) {
      for (int b = 0; b < a; ++b) {
        if (blocks[a].rows.front().birth > blocks[b].rows.back().death ||
            blocks[b].rows.front().birth > blocks[a].rows.back().death) {
          continue;
        }
        const Conflict range = conflict(blocks[a], blocks[b]);
        if (range.low >= range.high) continue;
        conflicts_[b].push_back({a, range.low, range.high});
        conflicts_[a].push_back({b, -range.high, -range.low});
      }
    }
  }

  // Puts each block in turn as low as it can go, leaving out those that would pass `limit`.
  // Returns the bytes used.
  int64_t pack(const std::vector<int>& order, int64_t limit, std::vector<int64_t>& offsets) const {
    offsets.assign(blocks_.size(), kUnplaced);
    int64_t used = 0;
    std::vector<std::pair<int64_t, int64_t>> barred;
    for (const int block : order) {
      barred.clear();
      for (const auto& [other, low, high] : conflicts_[block]) {
        if (offsets[other] != kUnplaced)
          barred.emplace_back(offsets[other] + low, offsets[other] + high);
      }
      std::ranges::sort(barred);
      int64_t offset = 0;
      for (const auto& [low, high] : barred) {
        if (low < offset && offset < high) offset = round_up(high, alignment_);
      }
      if (offset + blocks_[block].bytes() > limit) continue;
      offsets[block] = offset;
      used = std::max(used, offset + blocks_[block].bytes());
    }
    return used;
  }

  // Starts from two sensible orders. Then it keeps moving the block that sticks out furthest, or a
  // neighbour of it, forward in the order.
  int64_t pack_tightly(std::vector<int> order, int64_t good_enough,
                       std::vector<int64_t>& best) const {
    constexpr int kTries = 400;
    std::ranges::stable_sort(order, std::greater(), [&](int i) { return blocks_[i].bytes(); });
    int64_t least = pack(order, INT64_MAX, best);
    std::vector<int64_t> offsets;
    const auto attempt = [&](const std::vector<int>& candidate) {
      const int64_t used = pack(candidate, INT64_MAX, offsets);
      if (used <= least) least = used, order = candidate, best = offsets;
    };
    // Outputs overlap inputs from below, so later tensors want to be placed first.
    std::vector<int> candidate = order;
    std::ranges::stable_sort(candidate, std::greater(), [&](int i) {
      return blocks_[i].rows.size() > 1 ? blocks_[i].rows.back().death : -1;
    });
    attempt(candidate);

    std::minstd_rand random;
    for (int i = 0; i < kTries && least > good_enough && !order.empty(); ++i) {
      int block = std::ranges::max(order, {}, [&](int b) { return best[b] + blocks_[b].bytes(); });
      for (unsigned hops = random() % 3; hops > 0 && !conflicts_[block].empty(); --hops) {
        block = conflicts_[block][random() % conflicts_[block].size()].other;
      }
      candidate = order;
      const auto from = std::ranges::find(candidate, block);
      if (from == candidate.end()) continue;
      std::rotate(
          candidate.begin() + static_cast<ptrdiff_t>(random() % (from - candidate.begin() + 1)),
          from, from + 1);
      attempt(candidate);
    }
    return least;
  }

 private:
  const std::vector<Block>& blocks_;
  int alignment_;
  std::vector<std::vector<Conflict>> conflicts_;
};

size_t region_bytes(int64_t used) { return used == 0 ? 0 : round_up(used, 4) + nn::kOverread; }

}  // namespace

Allocation allocate(const std::vector<Block>& blocks, int alignment, size_t fast_bytes,
                    int64_t good_enough) {
  const Packer packer(blocks, alignment);
  std::vector<int> order(blocks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int i) { return blocks[i].accesses; });
  std::vector<int64_t> fast, arena;
  const int64_t fast_room = std::min<size_t>(fast_bytes, kMaxArenaBytes) / 4 * 4;
  const int64_t fast_used = packer.pack(order, fast_room - nn::kOverread, fast);
  std::erase_if(order, [&](int i) { return fast[i] != kUnplaced; });
  const int64_t arena_used = packer.pack_tightly(order, good_enough - fast_used, arena);
  if (arena_used > kMaxArenaBytes) {
    throw Error("the model needs {} MiB of RAM; the limit is {}", arena_used >> 20,
                kMaxArenaBytes >> 20);
  }

  Allocation allocation{{}, region_bytes(arena_used), region_bytes(fast_used)};
  for (size_t i = 0; i < blocks.size(); ++i) {
    const bool is_fast = fast[i] != kUnplaced;
    allocation.buffers.push_back({is_fast ? nn::Region::kFast : nn::Region::kArena,
                                  static_cast<uint32_t>(is_fast ? fast[i] : arena[i]),
                                  static_cast<uint32_t>(blocks[i].bytes())});
  }
  return allocation;
}

}  // namespace ocelli::compiler
