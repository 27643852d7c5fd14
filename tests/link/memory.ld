MEMORY {
  FLASH (rx) : ORIGIN = 0x2000ff80, LENGTH = 4K
  RAM (rw!x) : org = 0x20100000, len = 0x800
}
