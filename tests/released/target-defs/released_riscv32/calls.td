// ILP32, the integer calling convention of the RISC-V psABI.

def ResultRegisters : RegisterList<(add X10, X11)>;

// Narrow integers are widened as their attributes say. All else is cut into words.
defvar asWords = [CCPromoteToType<i32>, CCBitConvertToType<i32>];

class ILP32<string keyword, int number> : CallingConv<keyword, number> {
  let Arguments = !listconcat([
    CCIfByVal<[CCPassIndirect]>,
    // What is wider than two registers is passed by reference.
    CCIfWiderThan<64, [CCPassIndirect]>
  ], asWords, [
    // An unnamed argument that is aligned to two registers starts in an even one.
    CCIfUnnamed<[CCIfAligned<8, [CCAlignReg<ArgumentRegisters, 2>]>]>,
    // A pair may have its low half in the last register, and its high half on the stack.
    CCAssignPartsToReg<ArgumentRegisters>,
    CCAssignToStack<4, 4>
  ]);
  let Results = asWords # [CCAssignToReg<ResultRegisters>];
  let CalleeSaved = Saved;
  // The unnamed registers are saved just below the stack arguments, so `va_list` is one pointer.
  let VarArgs = Variadic<[SavedBank<ArgumentRegisters, i32>], "BelowArguments", 4,
                         [ListField<0, i32, "StackArguments", constant = -32, scale = 4>]>;
}

def C : ILP32<"ccc", 0>;
// clang gives these to static functions.
def Fast : ILP32<"fastcc", 8>;
def Cold : ILP32<"coldcc", 9>;
