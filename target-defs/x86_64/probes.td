// How `tablesmith conform` sets and reads the states.

def : StateWord<[StateAt<FlagC, 0>, StateAt<FlagP, 2>, StateAt<FlagA, 4>, StateAt<FlagZ, 6>,
                 StateAt<FlagS, 7>, StateAt<FlagO, 11>],
                [(PUSHF64), (POP $reg)], [(PUSH $reg), (POPF64)]> {
  // Bit 1 is always set, and a program cannot disable interrupts.
  let Rest = 0x202;
}
