// The calling convention of the architecture manual's chapter 16, as GCC has it.

// All is cut into words, the highest first.
defvar asWords = [CCPromoteToType<i32>, CCBitConvertToType<i32>];
// Structures, vectors and all that is wider than two words go by reference, to the caller's copy.
defvar byReference = [CCIfVector<[CCPassIndirect]>, CCIfWiderThan<64, [CCPassIndirect]>];

class Convention<string keyword, int number> : CallingConv<keyword, number> {
  let Arguments = !listconcat([
    CCIfNest<[CCAssignToReg<RegisterList<(add R11)>>]>,
    CCIfByVal<[CCPassIndirect]>
  ], byReference, asWords, [
    // A pair may start in any register. If it does not fit, no later argument gets one either.
    CCIfNamed<[CCAssignToReg<ArgumentRegisters>, CCExhaustReg<ArgumentRegisters>]>,
    CCAssignToStack<4, 4, maxAlign = 4>
  ]);
  let Results = byReference # asWords # [CCAssignToReg<ResultRegisters>];
  let CalleeSaved = Saved;
  let ReturnsResultAddress = 1;
  // Unnamed arguments are all on the stack.
  let VarArgs = Variadic<[], "Local", 4, [ListField<0, i32, "StackArguments">]>;
}

// GCC leaves anything above a narrow integer, though the front end says that it is extended.
def C : Convention<"ccc", 0> { let TrustsExtensions = 0; }
// clang gives these to static functions.
def Fast : Convention<"fastcc", 8>;
def Cold : Convention<"coldcc", 9>;
def AnyRegister : Convention<"anyregcc", 13> {
  let CalleeSaved = CalleeSavedRegs<(sub GPR, R0, SP, LR, TP, SCRATCH, R15)>;
}
