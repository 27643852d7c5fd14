// The registers, and the parts of the supervision register that a program can change.

foreach i = 0...31 in
  def R#i : Register<"r"#i, i, dwarf = i> {
    let Spellings = !cond(!eq(i, 1): ["sp"], !eq(i, 2): ["fp"], !eq(i, 9): ["lr"],
                          true: []<string>);
  }

defvar SP = R1;
defvar FP = R2;
defvar LR = R9;
defvar TP = R10;
// The frame's scratch register. It is never allocated, so macros may use it too.
defvar SCRATCH = R13;

class EveryOther<int first> {
  dag Members = !dag(add, !foreach(i, !range(first, 32, 2), !cast<Register>("R"#i)), ?);
}
def ArgumentRegisters : RegisterList<(sequence "R%u", 3, 8)>;
def ResultRegisters : RegisterList<(add R11, R12)>;
def Temporaries : RegisterList<EveryOther<13>.Members>;
def Saved : CalleeSavedRegs<(add EveryOther<14>.Members, FP)>;

def GPR : RegisterClass<[i1, i8, i16, i32], (add Temporaries, ResultRegisters, ArgumentRegisters,
                                                 Saved, R0, SP, LR, TP)> {
  let Zero = R0;
}
// r0 is zero only because nothing writes it, but for start-up code that makes it so.
def Result : RegisterClass<[], (sub GPR, R0)>;
def : AlsoInAssembly<Result, 0, [R0]>;

// Comparisons set F alone. Arithmetic sets the other two, and leaves F as it is.
def SR : Flags<"sr">;
def F : State<1> { let Within = SR; }
def CY : State<1>;
def OV : State<1>;

// The accumulator of the multiplier.
def MACLO : State<32>;
def MACHI : State<32>;

// The address of the latest `l.lwa`, or -1.
def RESERVED : State<32>;

def word : TypeSet<[i8, i16, i32]>;
def scalar : TypeSet<[i1, word]>;
