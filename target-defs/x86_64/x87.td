// `long double`. Its values live in stack slots, and each operation is a macro that loads its
// operands onto the x87 stack and leaves that empty again.

class X87Memory<string name, int opcode, int digit>
    : Instruction<(outs), (ins Memory:$address), name # "\t$address",
                  [Digit<digit, Indirect<NP, [opcode]>>]>;

// A type in memory: the suffix for it, and Intel's word.
class X87Format<string suffix, string pointer> {
  string Suffix = suffix;
  string Pointer = pointer # " ptr";
}
def M32FP  : X87Format<"s",  "dword">;
def M64FP  : X87Format<"l",  "qword">;
def M80FP  : X87Format<"t",  "tbyte">;
def M16INT : X87Format<"s",  "word">;
def M32INT : X87Format<"l",  "dword">;
def M64INT : X87Format<"ll", "qword">;

class X87Sized<string name, X87Format format, int opcode, int digit>
    : X87Memory<name # format.Suffix, opcode, digit> {
  let Mnemonics = [name] # !if(!eq(format, M64INT), [name # "q"], []<string>);
  let Access = format.Pointer;
}

def FLD32   : X87Sized<"fld",   M32FP,  0xd9, 0>, PushesResized<f32>;
def FLD64   : X87Sized<"fld",   M64FP,  0xdd, 0>, PushesResized<f64>;
def FLD80   : X87Sized<"fld",   M80FP,  0xdb, 5>, PushesFloat<fromMemory>;
def FSTP32  : X87Sized<"fstp",  M32FP,  0xd9, 3>, StoresTop<f32, Resized<f80, f32>.Value>;
def FSTP64  : X87Sized<"fstp",  M64FP,  0xdd, 3>, StoresTop<f64, Resized<f80, f64>.Value>;
def FSTP80  : X87Sized<"fstp",  M80FP,  0xdb, 7>, StoresTop<f80, (seq $a)>;
def FILD64  : X87Sized<"fild",  M64INT, 0xdf, 5>, PushesFloat<(sitofp (i64 fromMemory))>;
def FISTP64 : X87Sized<"fistp", M64INT, 0xdf, 7>,
              StoresTop<i64, AsInteger<f80, i64, 64, x87Mode>.Value>;
def FLDCW   : X87Memory<"fldcw",  0xd9, 5> {
  let Mnemonics = ["fldcww"];
  // The reserved bits are fixed.
  let Does = [(set X87Control, (or (and fromMemory, 0x1f3f), 0x40))];
}
def FNSTCW  : X87Memory<"fnstcw", 0xd9, 7> {
  let Mnemonics = ["fnstcww"];
  let Does = [(store X87Control, $address)];
}

def FLDZ  : Plain<"fldz",  [0xd9, 0xee]>, PushesFloat<(seq 0)>;
def FCHS  : Plain<"fchs",  [0xd9, 0xe0]>, ReplacesTop<(fneg $a)>;
def FABS  : Plain<"fabs",  [0xd9, 0xe1]>, ReplacesTop<(fabs $a)>;
def FSQRT : Plain<"fsqrt", [0xd9, 0xfa]>, ReplacesTop<X87Rounded<SquareRoot<f80>.Value>.Value>;

// Assembly has these for any place on the stack.
let Decodes = 0, Parses = 0 in {
  // AT&T syntax swaps the names of the plain and the reversed forms. These are the manual's.
  def FADDP : Plain<"faddp\t%st, %st(1)",  [0xde, 0xc1]>, CombinesTop<fadd>;
  def FMULP : Plain<"fmulp\t%st, %st(1)",  [0xde, 0xc9]>, CombinesTop<fmul>;
  def FSUBP : Plain<"fsubrp\t%st, %st(1)", [0xde, 0xe9]>, CombinesTop<fsub>;
  def FDIVP : Plain<"fdivrp\t%st, %st(1)", [0xde, 0xf9]>, CombinesTop<fdiv>;
  def FPOP  : Plain<"fstp\t%st(0)", [0xdd, 0xd8]>, PopsFloat<[]>;
  def FUCOMIP : Plain<"fucompi\t%st(1), %st", [0xdf, 0xe9]>,
                PopsFloat<[(seq stackTop:$a, stackSecond:$b)] # floatFlags>;
}

// A result is pushed before a return and popped after a call, so a register is never copied.
def : Moves<X87, [], [(FSTP80 slot)], [(FLD80 slot)]>;

defvar slotA = (Memory $a_base, ?, 1, $a_offset);
defvar slotB = (Memory $b_base, ?, 1, $b_offset);
defvar resultSlot = (Memory $result_base, ?, 1, $result_offset);
defvar spareSlot = (Memory $spare_base, ?, 1, $spare_offset);

// A macro whose body leaves the result on the x87 stack.
class X87Result<dag inputs, list<dag> body>
    : Macro<(outs X87:$result), inputs, [Always<body # [(FSTP80 resultSlot)]>]>;

def X87_LOAD : X87Result<(ins Memory:$address), [(FLD80 $base, $index, $scale, $offset)]>;
def X87_STORE : Macro<(outs), (ins X87:$a, Memory:$address),
                      [Always<[(FLD80 slotA), (FSTP80 $base, $index, $scale, $offset)]>]>;
def : Pat<(f80 loaded), (X87_LOAD $address)>;
def : Pat<(f80 pooled:$constant), (X87_LOAD (Memory RIP, ?, 1, $constant))>;
def : Pat<(store f80:$a, Memory:$address), (X87_STORE $a, $address)>;

//===--- Arithmetic ---===//

multiclass X87Unary<Operation op, Instruction inst> {
  def "" : X87Result<(ins X87:$a), [(FLD80 slotA), (inst)]>;
  def : Pat<(op f80:$a), (!cast<Instruction>(NAME) $a)>;
}
multiclass X87Binary<Operation op, Instruction inst> {
  def "" : X87Result<(ins X87:$a, X87:$b), [(FLD80 slotA), (FLD80 slotB), (inst)]>;
  def : Pat<(op f80:$a, $b), (!cast<Instruction>(NAME) $a, $b)>;
}
defm X87_NEG  : X87Unary<fneg, FCHS>;
defm X87_ABS  : X87Unary<fabs, FABS>;
defm X87_SQRT : X87Unary<sqrt, FSQRT>;
defm X87_ADD  : X87Binary<fadd, FADDP>;
defm X87_SUB  : X87Binary<fsub, FSUBP>;
defm X87_MUL  : X87Binary<fmul, FMULP>;
defm X87_DIV  : X87Binary<fdiv, FDIVP>;

let Defs = [EFLAGS] in
  def X87_COMPARE : Macro<(outs), (ins X87:$a, X87:$b),
                          [Always<[(FLD80 slotB), (FLD80 slotA), (FUCOMIP), (FPOP)]>]>;
defm : FloatConditions<f80, X87_COMPARE>;

let Uses = [EFLAGS] in
  def X87_SELECT : X87Result<(ins X87:$a, X87:$b),
                             [(FLD80 slotA), (JNE $done), (FPOP), (FLD80 slotB), (label $done)]>;
def : Pat<(select $c, f80:$yes, $no), (seq (CMP8ri $c, 0), (X87_SELECT $yes, $no))>;

//===--- Conversions, which go through a slot ---===//

class ToX87<RegisterClass from, Instruction save, Instruction push>
    : X87Result<(ins from:$a), [(save resultSlot, $a), (push resultSlot)]>;
def X87_FROM_F32 : ToX87<FPR, MOVSSmr, FLD32>;
def X87_FROM_F64 : ToX87<FPR, MOVSDmr, FLD64>;
def X87_FROM_I64 : ToX87<GPR, MOV64mr, FILD64>;

class FromX87<RegisterClass to, list<dag> body>
    : Macro<(outs to:$result), (ins X87:$a), [Always<[(FLD80 slotA)] # body>]> {
  let Temps = (temps X87:$spare);
}
def X87_TO_F32 : FromX87<FPR, [(FSTP32 spareSlot), (MOVSSrm $result, spareSlot)]>;
def X87_TO_F64 : FromX87<FPR, [(FSTP64 spareSlot), (MOVSDrm $result, spareSlot)]>;
// FISTP rounds as the control word says, so that is set to truncate, and then put back.
let Temps = (temps X87:$spare, GPR:$control), Defs = [EFLAGS], EarlyResult = 1 in
  def X87_TO_I64 : FromX87<GPR, [
    (FNSTCW spareSlot), (MOVZX16_32rm $control, spareSlot), (OR16mi spareSlot, 0xc00),
    (FLDCW spareSlot), (FISTP64 spareSlot), (MOV64rm $result, spareSlot),
    (MOV16mr spareSlot, $control), (FLDCW spareSlot)]>;

def : Pat<(f80 (fpext f32:$a)), (X87_FROM_F32 $a)>;
def : Pat<(f80 (fpext f64:$a)), (X87_FROM_F64 $a)>;
def : Pat<(f80 (sitofp i64:$a)), (X87_FROM_I64 $a)>;
def : Pat<(f32 (fptrunc f80:$a)), (X87_TO_F32 $a)>;
def : Pat<(f64 (fptrunc f80:$a)), (X87_TO_F64 $a)>;
def : Pat<(i64 (fptosi f80:$a)), (X87_TO_I64 $a)>;

// With 64 bits of precision, each step is exact.
def : Expand<(f80 (uitofp i64:$a)),
             (seq (f80 (sitofp (lshr $a, 1))):$half,
                  (fadd (fadd $half, $half), (sitofp (and $a, 1))))>;
