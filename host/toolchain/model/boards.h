// The cores and memories of common camera boards, and how much of them a model may take.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "host/toolchain/model/target.h"

namespace ocelli {

struct BoardSpec {
  std::string_view name, title;
  Target target;
  int megahertz;
  size_t ram_bytes;           // the largest block on the chip, tightly coupled memory aside
  size_t fast_ram_bytes;      // tightly coupled (DTCM)
  size_t external_ram_bytes;  // SDRAM or PSRAM, several times slower
  size_t flash_bytes;         // the largest part that can hold a plan
  bool loads_into_ram;        // it cannot run from flash, so code and plan take RAM too

  // The rest is left to the camera's frame, the radio and the application.
  constexpr size_t ram_budget() const { return ram_bytes / 4 * 3; }
  constexpr size_t fast_ram_budget() const { return fast_ram_bytes / 4 * 3; }
  constexpr size_t external_ram_budget() const { return external_ram_bytes / 4 * 3; }
  constexpr size_t flash_budget() const { return flash_bytes / 8 * 7; }
};

std::span<const BoardSpec> all_boards();

// Ignores case and punctuation. An unknown name throws an Error that lists the known ones.
const BoardSpec& find_board(std::string_view name);

}  // namespace ocelli
