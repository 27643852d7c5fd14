class Core<string name, int number, list<string> others = []> : Register<name, number, number> {
  let Spellings = others;
}
foreach i = 0...8 in def R#i : Core<"r"#i, i>;
def R9 : Core<"r9", 9, ["sb"]>;
def R10 : Core<"r10", 10, ["sl"]>;
def R11 : Core<"r11", 11, ["fp"]>;
def R12 : Core<"r12", 12, ["ip"]>;
def SP : Core<"sp", 13, ["r13"]>;
def LR : Core<"lr", 14, ["r14"]>;
def R15 : Core<"pc", 15, ["r15"]>;
// It is never allocated, so macros and frame steps keep a register there while they borrow that.
defvar IP = R12;
defvar lowRegisters = [R0, R1, R2, R3, R4, R5, R6, R7];

// Most instructions reach only these. No class holds `i64` or a float.
def Low : RegisterClass<[i1, i8, i16, i32], (add lowRegisters)>;
def LowOrSP : RegisterClass<[], (add Low, SP)>;
// Only assembly uses these, and a prologue may then have to save them.
def High : RegisterClass<[], (add R8, R9, R10, R11, LR)> { let Size = 4; }
def Any : RegisterClass<[], (add Low, High, IP, SP)>;

def APSR : Flags<"apsr">;
foreach name = ["N", "Z", "C", "V"] in def Flag#name : State<1> { let Within = APSR; }
def ThreadPointer : State<32>;

def word : TypeSet<[i8, i16, i32]>;
def scalar : TypeSet<[i1, word]>;
