/* What `_reset` needs from a script. */
ENTRY(_reset)

MEMORY {
  ROM (rx) : ORIGIN = 0x400000, LENGTH = 64K
  RAM (rw) : ORIGIN = 0x800000, LENGTH = 64K
}

SECTIONS {
  .text : { *(.text .text.*) *(.rodata .rodata.*) *(.got) } > ROM
  .init_array : { __init_array_start = .; KEEP(*(SORT(.init_array.*) .init_array)) __init_array_end = .; } > ROM
  .tdata : { *(.tdata .tdata.*) } > ROM
  .tbss : { *(.tbss .tbss.*) } > ROM
  .data : { __data_start = .; *(.data .data.* .sdata .sdata.*) __data_end = .; } > RAM AT> ROM
  .bss : { __bss_start = .; *(.bss .bss.* .sbss .sbss.* COMMON) __bss_end = .; } > RAM
  .kept (NOLOAD) : { *(.kept) } > RAM
  .stack (NOLOAD) : { . += 8K; . = ALIGN(16); __stack_top = .; } > RAM

  __data_load = LOADADDR(.data);
  __tdata_load = LOADADDR(.tdata);
  __tdata_size = SIZEOF(.tdata);
  __tls_align = MAX(ALIGNOF(.tdata), ALIGNOF(.tbss));
  __tls_size = ALIGN(SIZEOF(.tdata), __tls_align) + SIZEOF(.tbss);
}
