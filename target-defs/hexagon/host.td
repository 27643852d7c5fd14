// Linux's system calls.

// A case of `Cd = Rs`, which has no meaning. Neither text nor a listing has it.
def SET_UGP : Row<"ugp = Rs", "01100010001sssssPP00000000001010">, Doing<[(set UGP, $s)]> {
  let Decodes = 0;
  let Parses = 0;
}
def : Unprobed<[SET_UGP], "the program that runs the probes needs its thread pointer">;

def : Host<(TRAP0 1), R6, [R0, R1, R2, R3, R4, R5], R0, genericCalls32> {
  let ThreadState = UGP;
  let SetThreadPointer = "ugp = $0";
}
