/* A script as boards have them. */
OUTPUT_ARCH(riscv)
ENTRY(reset)
INCLUDE memory.ld
REGION_ALIAS("CODE", FLASH)

stack_size = DEFINED(stack_size) ? stack_size : 1K;
stack_top = ORIGIN(RAM) + LENGTH(RAM);
PROVIDE(on_fault = on_any);
PROVIDE(on_timer = on_any);
PROVIDE(unwanted = 1);

SECTIONS {
  .vectors : { KEEP(*(.vectors)) LONG(image_end - ORIGIN(FLASH)) SHORT(0x1234) BYTE(1 << 3 | 1) } > CODE
  .text : ALIGN(16) {
    *(.text.reset)
    *(SORT_BY_NAME(.text.*))
    . = ALIGN(8);
    *(EXCLUDE_FILE(*nobody.o) .rodata*)
    . = ALIGN(32);
    text_end = .;
  } > CODE = 0xa5a5a5a5
  .data : {
    data_start = .;
    *(.data .data.*)
    . = ALIGN(8);
    data_end = .;
  } > RAM AT> FLASH
  data_load = LOADADDR(.data);
  image_end = data_load + SIZEOF(.data);
  .bss (NOLOAD) : ALIGN(8) { bss_start = .; *(.bss*) *(COMMON) bss_end = .; } > RAM
  .stack (NOLOAD) : { . = ALIGN(16); . += stack_size; stack_end = .; } > RAM
  /DISCARD/ : { *(.junk) }
}
ASSERT(stack_end <= stack_top, "the stack does not fit")
