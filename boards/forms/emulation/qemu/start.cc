// Runs an ordinary main() on QEMU's machines, with puts() for its output.
#include "boards/qemu/machine.h"

// C++ may not call main() by its name.
int example_main() __asm__("main");

extern "C" int puts(const char* line) {
  ocelli::qemu::print(line);
  ocelli::qemu::print("\n");
  return 0;
}

ocelli::Status ocelli::qemu::run(Span<const uint8_t> /*input*/) {
  begin_region();
  const int result = example_main();
  end_region();
  return result == 0 ? Status() : OCELLI_ERROR(kSelfTestFailed, "the example failed");
}
