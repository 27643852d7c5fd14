defvar names = ["zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2",
                "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
                "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7",
                "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"];
foreach i = 0...31 in def X#i : Register<names[i], i, dwarf = i> { let Spellings = ["x"#i]; }
defvar ZERO = X0;  defvar RA = X1;  defvar SP = X2;  defvar TP = X4;  defvar T1 = X6;

def Arguments : RegisterList<(sequence "X%u", 10, 17)>;
def Temporaries : RegisterList<(add (sequence "X%u", 5, 7), (sequence "X%u", 28, 31))>;
def Saved : CalleeSavedRegs<(add X8, X9, (sequence "X%u", 18, 27))>;

// No class holds `i64` or a float, so the engines split the one and call the library for the other.
def GPR : RegisterClass<[i1, i8, i16, i32],
                        (add Arguments, Temporaries, Saved, (sequence "X%u", 0, 4))> {
  let Zero = ZERO;
}
