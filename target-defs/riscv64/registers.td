// Registers, under their ABI names.

include "features.td"

defvar integerNames = ["zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2",
                       "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
                       "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7",
                       "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"];
defvar floatNames = ["ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7",
                     "fs0", "fs1", "fa0", "fa1", "fa2", "fa3", "fa4", "fa5",
                     "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7",
                     "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11"];

foreach i = 0...31 in
  def !toupper(integerNames[i]) : Register<integerNames[i], i, dwarf = i> {
    let Spellings = ["x"#i] # !if(!eq(i, 8), ["fp"], []);
  }
foreach i = 0...31 in
  def !toupper(floatNames[i]) : Register<floatNames[i], i, dwarf = !add(32, i)> {
    let Spellings = ["f"#i];
  }

// Those that compressed instructions can name come first. An `i1` is 0 or 1 in all 64 bits.
// t1 is the frame's scratch register. It is never allocated, so macros use it too.
def GPR : RegisterClass<[i1, i8, i16, i32, i64],
                        (add (sequence "A%u", 0, 7), (sequence "T%u", 0, 6),
                             (sequence "S%u", 0, 11), ZERO, RA, SP, GP, TP)> {
  let Zero = ZERO;
}
def FPR : RegisterClass<[f32, f64], (add (sequence "FA%u", 5, 0), FA6, FA7,
                                         (sequence "FT%u", 0, 11), (sequence "FS%u", 0, 11))>,
          Requires<[HasD]>;

// A jump through ra or t0 would be predicted as a return.
def JumpTarget : RegisterClass<[], (sub GPR, ZERO, RA, T0)>;

// What a register field of three bits can name.
def Popular : RegisterList<(add S0, S1, (sequence "A%u", 0, 5), FS0, FS1, (sequence "FA%u", 0, 5))>;
def NotZero : RegisterList<(add (sub GPR, ZERO), FPR)>;
