/* One layout for all machines. The build defines where each has its 16 MiB block of RAM
   (LARGE_RAM) and a 4 MiB one (SMALL_RAM). */
ENTRY(ocelli_reset)

PHDRS {
  code PT_LOAD;
  data PT_LOAD;
  input PT_LOAD;
}

SECTIONS {
  .text 0 : { KEEP(*(.vectors)) *(.literal .text .literal.* .text.*) } :code
  .rodata : { *(.rodata .rodata.*) } :code
  .init_array : { KEEP(*(.init_array .init_array.*)) } :code
  ASSERT(SIZEOF(.init_array) == 0, "firmware must have no static constructors")

  /* The stack comes first, so that it cannot overflow into data. An exported plan is here too,
     since the Cortex-M55's machine has only 512 KiB for code. */
  .data SMALL_RAM + 64K : { *(.data .data.*) *(.plan) } :data
  .bss : { *(.bss .bss.* COMMON) } :data
  ocelli_stack_bottom = SMALL_RAM;
  ocelli_stack_top = SMALL_RAM + 64K;

  /* An empty input. The host puts the real one in its place in a copy of the ELF file. */
  .input LARGE_RAM : { ocelli_input = .; QUAD(0) QUAD(0) } :input
  ocelli_memory_end = LARGE_RAM + 16M;

  /DISCARD/ : { *(.ARM.exidx*) *(.ARM.extab*) *(.eh_frame) }
}
