/* A program that Linux, `sim` or mspdebug.py loads. The command line defines __origin, __limit and __page. */
ENTRY(_start)
SECTIONS {
  . = __origin;
  .text : { *(.text .text.*) }
  .rodata : { *(.rodata .rodata.*) }
  .eh_frame : { __eh_frame_start = .; KEEP(*(.eh_frame)) __eh_frame_end = .; }
  . = ALIGN(__page);
  .llvm_stackmaps : ALIGN(8) { __stackmaps_start = .; KEEP(*(.llvm_stackmaps)) __stackmaps_end = .; }
  .data : { *(.data .data.*) }
  .init_array : {
    __init_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*))) KEEP(*(.init_array))
    __init_array_end = .;
  }
  .fini_array : {
    __fini_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*))) KEEP(*(.fini_array))
    __fini_array_end = .;
  }
  .bss : { *(.bss .bss.* COMMON) }
  ASSERT(. <= __limit, "the program does not fit the processor")
  /DISCARD/ : { *(.ARM.exidx*) }
}
