// Runs the programs of boards/qemu on an interpreted ESP32-S3, since no packaged emulator has its
// vector unit. docs/internals/esp32-s3.md says what the timing leaves out.
#pragma once

#include "host/toolchain/emulator/elf_file.h"
#include "host/toolchain/emulator/emulator.h"

namespace ocelli::xtensa {

// Functions have their symbols for names, and are in no order. Throws if the program fails, faults
// or runs out of time.
FirmwareRun interpret(ElfFile& firmware, const EmulatorOptions& options);

}  // namespace ocelli::xtensa
