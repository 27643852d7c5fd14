// Registers, their classes, and the operand sizes that families of instructions range over.

include "features.td"

foreach i = 0...30 in
  def X#i : Register<"x"#i, i, dwarf = i> {
    let Names = [NameAt<32, "w"#i>];
    let Spellings = !cond(!eq(i, 16): ["ip0"], !eq(i, 17): ["ip1"], !eq(i, 29): ["fp"],
                          !eq(i, 30): ["lr"], true: []<string>);
  }

// Number 31 is one or the other, as the instruction and the operand decide.
def SP : Register<"sp", 31, dwarf = 31> { let Names = [NameAt<32, "wsp">]; }
def XZR : Register<"xzr", 31> { let Names = [NameAt<32, "wzr">]; }

def NZCV : Flags<"nzcv">;

// A call preserves d8 to d15 but not the rest of q8 to q15, so the low half is a register of its
// own. The name at 128 bits is the one that takes an arrangement or a lane.
foreach i = 0...31 in {
  def D#i : Register<"d"#i, i, dwarf = !add(64, i)> {
    let Names = [NameAt<8, "b"#i>, NameAt<16, "h"#i>, NameAt<32, "s"#i>, NameAt<128, "v"#i>];
  }
  def Q#i : Register<"q"#i, i, dwarf = !add(64, i), parts = [!cast<Register>("D"#i)]> {
    let ExceedsParts = 1;
    let ClearedByPart = 1;
    let Names = [NameAt<128, "v"#i>];
  }
}

// Argument registers come after the temporaries, so that they are free when a call wants them.
defvar general = (add (sequence "X%u", 8, 18), (sequence "X%u", 7, 0), (sequence "X%u", 19, 30));

// An `i1` is 0 or 1 in all 64 bits.
def GPR : RegisterClass<[i1, i8, i16, i32, i64], (add general, XZR)> { let Zero = XZR; }
def GPRsp : RegisterClass<[], (add general, SP)>;
def GPRplain : RegisterClass<[], general>;
// What no epilogue restores or destroys, under any convention that has tail calls.
def GPRtail : RegisterClass<[], (add X17, X18, (sequence "X%u", 8, 0))>;

// Scalar floats use instructions of NEON too. Without it they are soft.
def FPR : RegisterClass<[f32, f64], (add (sequence "D%u", 0, 7), (sequence "D%u", 16, 31),
                                         (sequence "D%u", 8, 15))>, Requires<[HasNEON]>;
def VR : RegisterClass<[v16i8, v8i16, v4i32, v2i64, v4f32, v2f64, f128],
                       (add (sequence "Q%u", 0, 7), (sequence "Q%u", 16, 31),
                            (sequence "Q%u", 8, 15))>, Requires<[HasNEON]>;

def GPR32 : RegisterView<GPR, 32>;
def GPR32sp : RegisterView<GPRsp, 32>;
def GPR32plain : RegisterView<GPRplain, 32>;
def FPR32 : RegisterView<FPR, 32>;
def VReg : RegisterView<VR, 128>;

def upto32 : TypeSet<[i8, i16, i32]>;
def anygpr : TypeSet<[i1, integer]>;

// The two sizes of integer instructions.
class Width<string letter, ValueType type, Types serves, OperandType reg, OperandType regOrSP,
            OperandType plain> {
  string Letter = letter;
  ValueType Type = type;
  int Bits = type.Bits;
  // The types for which it does an operation whose low bits depend on no higher ones.
  Types Serves = serves;
  // What register 31 means: zero, the stack pointer, or nothing.
  OperandType Reg = reg;
  OperandType RegOrSP = regOrSP;
  OperandType Plain = plain;
  // Its immediates.
  Imm Count = Imm<1, !sub(type.Bits, 1)>;
  Imm Bitmask = !cast<Imm>("Bitmask"#letter);
  Transform BitmaskFields = !cast<Transform>("bitmask"#letter);
  // The `sf` bit, and that with the `N` bit of bit-field instructions.
  int SF = !if(!eq(Bits, 64), 0x80000000, 0);
  int SFN = !if(!eq(Bits, 64), 0x80400000, 0);
}
def W : Width<"W", i32, upto32, GPR32, GPR32sp, GPR32plain>;
def X : Width<"X", i64, i64, GPR, GPRsp, GPRplain>;

// The two sizes of scalar floating-point instructions.
class Precision<string letter, ValueType type, OperandType reg, Width bitsIn, int fraction> {
  string Letter = letter;
  ValueType Type = type;
  OperandType Reg = reg;
  Width BitsIn = bitsIn;
  int FractionBits = fraction;
  // The `ftype` field.
  int FType = !if(!eq(type, f64), 0x00400000, 0);
}
def S : Precision<"S", f32, FPR32, W, 23>;
def D : Precision<"D", f64, FPR, X, 52>;
