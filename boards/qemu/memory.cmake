# Where each of QEMU's machines has the two blocks of RAM that link.ld lays out, as linker flags.
set(memory_mps2-an386 -Wl,--defsym=SMALL_RAM=0x20000000,--defsym=LARGE_RAM=0x21000000)
set(memory_mps2-an500 -Wl,--defsym=SMALL_RAM=0x20000000,--defsym=LARGE_RAM=0x60000000)
set(memory_mps3-an547 -Wl,--defsym=SMALL_RAM=0x21000000,--defsym=LARGE_RAM=0x60000000)
