// The base standard of the AAPCS, in which floats go as integers.

def ArgumentRegisters : RegisterList<(add R0, R1, R2, R3)>;
def Saved : CalleeSavedRegs<(sequence "R%u", 4, 11)>;

// As in LLVM, a vector goes lane by lane. Narrow integers are widened as their attributes say, and
// all else is cut into words.
defvar asWords = [CCSplitLanes, CCPromoteToType<i32>, CCBitConvertToType<i32>];
// What is aligned to two words starts at an even one.
defvar evenly = CCIfAligned<8, [CCAlignReg<ArgumentRegisters, 2>, CCAlignStack<8>]>;
defvar onStack = CCAssignToStack<4, 4, 4>;

class AAPCS<string keyword, int number> : CallingConv<keyword, number> {
  // A static chain belongs in ip, which frame steps destroy.
  let Arguments = [CCIfNest<[CCRefuse]>, evenly] # asWords # [
    // An argument may start in registers and end on the stack, and so may a large structure.
    CCIfByVal<[CCAssignBytesToReg<ArgumentRegisters>, onStack]>,
    CCAssignPartsToReg<ArgumentRegisters>,
    onStack
  ];
  let Results = asWords # [CCAssignToReg<ArgumentRegisters>];
  let CalleeSaved = Saved;
  // The unnamed registers are saved just below the stack arguments, so `va_list` is one pointer.
  let VarArgs = Variadic<[SavedBank<ArgumentRegisters, i32>], "BelowArguments", 4,
                         [ListField<0, i32, "StackArguments", constant = -16, scale = 4>]>;
}

def C : AAPCS<"ccc", 0>;
def Fast : AAPCS<"fastcc", 8>;
def Cold : AAPCS<"coldcc", 9>;
def Explicit : AAPCS<"arm_aapcscc", 67>;
def AnyRegister : AAPCS<"anyregcc", 13> {
  let CalleeSaved = CalleeSavedRegs<(sequence "R%u", 0, 11)>;
}
