// Runs one camera's fusion as firmware in QEMU, beside the same code on the host.
#pragma once

#include <span>
#include <vector>

#include "host/fleet/replay/replay.h"
#include "host/toolchain/emulator/emulator.h"

namespace ocelli::fusion {

struct FirmwareCheck {
  bool matches_host = false;  // every packet, every fused box and the saved state, bit for bit
  size_t ram_bytes = 0;       // the Fuser, its output and the stack
  int calibrated_peers = 0;   // at the end
  FirmwareRun run;            // a region for each frame
};

// The first recording is the firmware's camera. The others are its peers, fused on the host.
FirmwareCheck check_firmware(std::span<const Recording> recordings, Target target);

}  // namespace ocelli::fusion
