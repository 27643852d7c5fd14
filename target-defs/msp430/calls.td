// The conventions of the MSP430 EABI, with the small models of code and of data.

def ArgumentRegisters : RegisterList<(sequence "R%u", 12, 15)>;
def Saved : CalleeSavedRegs<(sequence "R%u", 4, 10)>;

defvar asWords = [CCPromoteToType<i16>, CCBitConvertToType<i16>];
defvar onStack = CCAssignToStack<2, 2, maxAlign = 2>;

class EABI<string keyword, int number> : CallingConv<keyword, number> {
  let Arguments = !listconcat([CCIfByVal<[CCAssignToStack<2, 2, maxAlign = 256>]>], asWords, [
    // A function with `...` has even its named arguments on the stack.
    CCIfVarArg<[onStack]>,
    // An argument that does not fit leaves the registers to later ones.
    CCAssignToReg<ArgumentRegisters>,
    CCIfWiderThan<32, [onStack]>,
    // The first pair to overflow may have its low half in r15.
    CCIfNoneOverflowed<[CCAssignPartsToReg<ArgumentRegisters>]>,
    onStack
  ]);
  let Results = asWords # [CCAssignToReg<ArgumentRegisters>];
  let GroupsAggregates = 1;
  let CalleeSaved = Saved;
  let ReturnsResultAddress = 1;
  let VarArgs = Variadic<[], "Local", 2, [ListField<0, i16, "StackArguments">]>;
}

def C : EABI<"ccc", 0>;
// clang gives these to static functions.
def Fast : EABI<"fastcc", 8>;
def Cold : EABI<"coldcc", 9>;

def AnyRegister : EABI<"anyregcc", 13> {
  let CalleeSaved = CalleeSavedRegs<(add Saved, ArgumentRegisters)>;
}

// The processor pushes the status register below the return address.
def Interrupt : InterruptConv<"msp430_intrcc", 69, CalleeSavedRegs<(sequence "R%u", 4, 15)>,
                              [(RETI)]> {
  let Pushed = 2;
  let VectorSection = "__interrupt_vector_";
}

//===--- Helpers ---===//

// Two operands of 64 bits. The first is in r8 to r11, of which r8 to r10 are preserved as usual.
def Builtin : EABI<"", 94> {
  let Arguments = asWords # [CCAssignToReg<RegisterList<(sequence "R%u", 8, 15)>>];
  let VarArgs = ?;
}

class Helper<Operation op, ValueType result, ValueType operand, string name>
    : LibraryCall<op, result, operand, "__mspabi_" # name>;

foreach row = [(i16 "i", "u"), (i32 "li", "ul"), (i64 "lli", "ull")] in {
  defvar type = !getdagop<ValueType>(row);
  defvar signed = !getdagarg<string>(row, 0);
  defvar unsigned = !getdagarg<string>(row, 1);
  def : Helper<mul, type, type, "mpy" # !if(!eq(type, i16), "i", !subst("i", "", signed))>;
  def : Helper<sdiv, type, type, "div" # signed>;
  def : Helper<udiv, type, type, "div" # unsigned>;
  def : Helper<srem, type, type, "rem" # signed>;
  def : Helper<urem, type, type, "rem" # unsigned>;
  if !ne(type, i16) then foreach float = [f32, f64] in {
    defvar letter = !if(!eq(float, f32), "f", "d");
    def : Helper<fptosi, type, float, "fix" # letter # signed>;
    def : Helper<fptoui, type, float, "fix" # letter # unsigned>;
    def : Helper<sitofp, float, type, "flt" # signed # letter>;
    def : Helper<uitofp, float, type, "flt" # unsigned # letter>;
  }
}
foreach float = [f32, f64] in {
  defvar letter = !if(!eq(float, f32), "f", "d");
  def : Helper<fadd, float, float, "add" # letter>;
  def : Helper<fsub, float, float, "sub" # letter>;
  def : Helper<fmul, float, float, "mpy" # letter>;
  def : Helper<fdiv, float, float, "div" # letter>;
}
def : Helper<fpext, f64, f32, "cvtfd">;
def : Helper<fptrunc, f32, f64, "cvtdf">;

// A wide shift by a variable would be a loop for each word. For 64 bits, LLVM has libgcc's names.
foreach row = [(shl "sll", "ashl"), (lshr "srl", "lshr"), (ashr "sra", "ashr")] in {
  defvar op = !getdagop<Operation>(row);
  defvar own = "__mspabi_" # !getdagarg<string>(row, 0) # "l";
  defvar stem = "__" # !getdagarg<string>(row, 1);
  def : HelperName<own, stem # "si3">;
  foreach type = [i32, i64, i128] in {
    defvar name = !cond(!eq(type, i32) : own, !eq(type, i64) : stem # "di3", true : stem # "ti3");
    def : Expand<(op type:$a, $n), (libcall name, $a, (i16 (trunc $n)))>;
    def : LibraryMeaning<name, type, [type, i16], (op $a, (zext $b))>;
  }
}

// One result cannot make every test of a NaN false, so only other compilers call these.
def : HelperName<"__mspabi_cmpf", "__lesf2">;
def : HelperName<"__mspabi_cmpd", "__ledf2">;

def : HelperConvention<!foreach(name, ["mpyll", "divlli", "divull", "remlli", "remull", "addd",
                                       "subd", "mpyd", "divd", "cmpd"], "__mspabi_" # name),
                       Builtin>;
