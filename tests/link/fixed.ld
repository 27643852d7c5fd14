/* Every address is stated, so that two linkers must give the same bytes. */
far = 0x123458;
small = 0x5a;
SECTIONS {
  .text 0x120000 : { *(.text) }
  .data 0x121000 : { *(.data) }
  .tdata 0x122000 : { *(.tdata) }
}
