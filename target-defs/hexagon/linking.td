// Static executables.

def : Linking {
  let PageSize = 0x10000;
  let VariablesBelow = 1;
}
