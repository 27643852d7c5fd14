/* The nRF51822 of the first micro:bit. */
MEMORY {
  FLASH (rx) : ORIGIN = 0, LENGTH = 256K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}

ENTRY(__start_board)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text .text.*) *(.rodata .rodata.*) } > FLASH
  .data : { __data_start = .; *(.data .data.*) __data_end = .; } > RAM AT> FLASH
  .bss : { __bss_start = .; *(.bss .bss.* COMMON) __bss_end = .; } > RAM
  /DISCARD/ : { *(.eh_frame) }

  __data_load = LOADADDR(.data);
  __stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
