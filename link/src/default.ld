/* The layout of a program that has no script. The dot starts after the file's headers. */
SECTIONS {
  .text : { *(.text .text.* .gnu.linkonce.t.*) }
  .init : { KEEP(*(.init)) }
  .fini : { KEEP(*(.fini)) }
  .iplt : { *(.iplt) }

  /* The next page, at the same offset, so that the file needs no gap. */
  . = ALIGN(CONSTANT(MAXPAGESIZE)) + . % CONSTANT(MAXPAGESIZE);
  .rodata : { *(.rodata .rodata.* .srodata .srodata.* .gnu.linkonce.r.*) }
  .rela.iplt : { *(.rela.iplt) }
  .eh_frame_hdr : { *(.eh_frame_hdr) }
  .eh_frame : { *(.eh_frame) }
  .gcc_except_table : { *(.gcc_except_table .gcc_except_table.*) }
  PROVIDE(etext = .); PROVIDE(_etext = .); PROVIDE(__etext = .);

  . = ALIGN(CONSTANT(MAXPAGESIZE)) + . % CONSTANT(MAXPAGESIZE);
  .tdata : { *(.tdata .tdata.*) }
  .tbss : { *(.tbss .tbss.*) }
  .preinit_array : { KEEP(*(.preinit_array)) }
  .init_array : { KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*))) KEEP(*(.init_array)) }
  .fini_array : { KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*))) KEEP(*(.fini_array)) }
  .data.rel.ro : { *(.data.rel.ro .data.rel.ro.*) }
  .got : { *(.got) *(.got.plt) }
  .data : { *(.data .data.* .gnu.linkonce.d.*) }
  .sdata : { *(.sdata .sdata.*) }
  PROVIDE(edata = .); PROVIDE(_edata = .); PROVIDE(__bss_start = .);
  .bss : { *(.sbss .sbss.*) *(.bss .bss.* .gnu.linkonce.b.*) *(COMMON) }
  PROVIDE(end = .); PROVIDE(_end = .);
}
