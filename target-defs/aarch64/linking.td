// Static executables.

def : Linking {
  // The greatest that Linux may use.
  let PageSize = 0x10000;
  let ImageBase = 0x200000;
  let ControlBlock = 16;
  let Resolves = R_AARCH64_IRELATIVE;
  let Stub = ["adrp x16, $x", "ldr x17, [x16, :lo12:$x]", "br x17"];
}
