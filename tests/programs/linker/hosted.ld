/* A program with glibc, laid out unlike any linker's default. Many of its sections are orphans. */
ENTRY(_start)
SECTIONS {
  . = 0x1230000 + SIZEOF_HEADERS;
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
  .eh_frame_hdr : { *(.eh_frame_hdr) }
  .eh_frame : { KEEP(*(.eh_frame)) }
  .gcc_except_table : { *(.gcc_except_table*) }
  . = ALIGN(0x10000);
  .text : { *libc.a:*(.text .text.*) *(SORT(.text.*)) *(.text) }
  . = ALIGN(0x10000);
  .init_array : {
    PROVIDE_HIDDEN(__init_array_start = .);
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
    PROVIDE_HIDDEN(__init_array_end = .);
  }
  /* lld does not align the start as the zeros need. */
  .tdata : ALIGN(256) { *(.tdata .tdata.*) }
  .tbss : { *(.tbss .tbss.*) }
  .got : { *(.got) *(.got.plt) }
  .data : { *(.data .data.* .sdata .sdata.*) }
  .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) }
  _end = .;
}
