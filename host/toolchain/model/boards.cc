#include "host/toolchain/model/boards.h"

#include <cctype>
#include <string>

#include "host/base/error.h"

namespace ocelli {
namespace {

using enum Target;
constexpr size_t kKiB = 1 << 10;
constexpr size_t kMiB = 1 << 20;

// The STM32H743 and H747 have 1 MiB of RAM in several blocks, of which the AXI SRAM is the largest.
// The Coral's SDK takes half of its DTCM, and the Spresense's gives files half of its flash.
// clang-format off
constexpr BoardSpec kBoards[] = {
  // name            title                        target      MHz   RAM          fast        external   flash       loads
  {"coral-micro",    "Coral Dev Board Micro",     kCortexM7,  800,  512 * kKiB,  128 * kKiB, 64 * kMiB, 128 * kMiB, true},
  {"corstone-300",   "Arm MPS3 AN547",            kCortexM55, 32,   4 * kMiB,    512 * kKiB, 0,         8 * kMiB,   false},
  {"esp32-s3",       "ESP32-S3 with 8 MB PSRAM",  kEsp32S3,   240,  512 * kKiB,  0,          8 * kMiB,  8 * kMiB,   false},
  {"nano-33-ble",    "Arduino Nano 33 BLE Sense", kCortexM4,  64,   256 * kKiB,  0,          0,         1 * kMiB,   false},
  {"nicla-vision",   "Arduino Nicla Vision",      kCortexM7,  480,  512 * kKiB,  128 * kKiB, 0,         16 * kMiB,  false},
  {"openmv-h7",      "OpenMV Cam H7",             kCortexM7,  480,  512 * kKiB,  128 * kKiB, 0,         2 * kMiB,   false},
  {"openmv-h7-plus", "OpenMV Cam H7 Plus",        kCortexM7,  480,  512 * kKiB,  128 * kKiB, 32 * kMiB, 32 * kMiB,  false},
  {"raspberry-pi",   "Raspberry Pi Zero 2 W",     kHost,      1000, 512 * kMiB,  0,          0,         1024 * kMiB, true},
  {"spresense",      "Sony Spresense",            kCortexM4,  156,  1536 * kKiB, 0,          0,         4 * kMiB,   true},
  {"stm32h743",      "ST Nucleo-H743ZI",          kCortexM7,  480,  512 * kKiB,  128 * kKiB, 0,         2 * kMiB,   false},
  {"stm32l4r5",      "ST Nucleo-L4R5ZI",          kCortexM4,  120,  640 * kKiB,  0,          0,         2 * kMiB,   false},
};
// clang-format on

std::string letters_and_digits(std::string_view text) {
  std::string kept;
  for (const unsigned char c : text) {
    if (std::isalnum(c)) kept += static_cast<char>(std::tolower(c));
  }
  return kept;
}

}  // namespace

std::span<const BoardSpec> all_boards() { return kBoards; }

const BoardSpec& find_board(std::string_view name) {
  std::string known;
  for (const BoardSpec& board : kBoards) {
    if (letters_and_digits(board.name) == letters_and_digits(name)) return board;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", board.name);
  }
  throw Error("unknown board '{}'; the boards are {}", name, known);
}

}  // namespace ocelli
