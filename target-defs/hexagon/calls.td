// The Hexagon ABI, as Linux with musl has it: unnamed arguments go where named ones would.

def ArgumentWords : RegisterList<(sequence "R%u", 0, 5)>;
def ArgumentPairs : RegisterList<(sequence "D%u", 0, 2)>;

// Every value travels as words or as double words.
defvar asWords = [
  CCIfType<[f16], [CCBitConvertToType<i16>]>,
  CCPromoteToType<i32>,
  CCIfVectorUpTo<32, [CCBitConvertToType<i32>]>,
];

// A vector goes lane by lane, unless it can be padded or cut to bytes, halfwords or words that fill
// a register or a pair. Predicates go as the pairs that they could select from.
class VectorShapes<list<CCAction> byLanes> : CCIfVector<[
  CCIfVectorOf<[f16], [CCIfLanes<1, [CCSplitLanes]>] # byLanes>,
  CCIfVectorOf<[i8], [CCIfLanes<2, byLanes>]>,
  CCIfVectorOf<[i1], [CCIfLanes<1, [CCSplitLanes]>, CCWidenLanes<64>]>,
  CCIfVectorOf<[i1], [CCIfUnevenLanes<byLanes>, CCSplitVector<8>]>,
  CCIfVectorOf<[narrow, i32], [CCIfWiderThan<64, [CCIfUnevenLanes<byLanes>]>]>]>;

defvar argumentRules = [
  VectorShapes<[CCAlignReg<ArgumentWords, 2>, CCSplitLanes]>,
  CCIfByVal<[CCAssignToStack<1, 1, maxAlign = 4096, minSize = 8>]>,
  // These go lane by lane: from an even register on, but at any word of the stack.
  CCIfFloatLanes<32, [CCBitConvertToType<i32>, CCIfGroup<[CCAlignReg<ArgumentWords, 2>]>]>,
] # asWords # [
  CCIfType<[i32, f32], [CCAssignPartsToReg<ArgumentWords>, CCAssignToStack<4, 4, 4>]>,
  // A register that is skipped to reach an even pair is lost, even if no pair is left.
  CCIfType<[i64, f64], [CCAlignReg<ArgumentWords, 2>, CCAssignPartsToReg<ArgumentPairs>,
                        CCAssignToStack<8, 8, 8>]>,
];

// Of the predicates, LLVM returns only one lane or all eight in registers. Two or four go to memory
// as a predicate register has them, with each lane repeated to fill a byte.
defvar resultRules = [
  CCIfVectorOf<[i1], [CCIfLanes<1, [CCSplitLanes]>, CCIfLanes<8, [CCWidenLanes<64>]>]>,
  CCIfVectorOf<[i1], [CCIfLanes<2, [CCWidenLanes<8, 4>]>, CCIfLanes<4, [CCWidenLanes<8, 2>]>,
                      CCPassIndirect]>,
  VectorShapes<[CCSplitLanes]>,
] # asWords # [
  CCIfType<[i32, f32], [CCAssignToReg<RegisterList<(add R0, R1)>>]>,
  CCIfType<[i64, f64], [CCAssignToReg<RegisterList<(add D0)>>]>,
];

// `va_list` is the next saved register, the end of the saved registers, and the next argument on
// the stack. Once `va_arg` has gone on to the stack it moves the first field there too, so the
// saved registers must lie below the stack arguments.
def MuslVariadic : Variadic<[SavedBank<ArgumentWords, i32>], "BelowArguments", 12, [
  ListField<0, iptr, "SaveArea", -24, 4>,
  ListField<4, iptr, "SaveArea">,
  ListField<8, iptr, "StackArguments">,
]>;

// Registers are saved in pairs, r17:16 to r27:26.
def Preserved : CalleeSavedRegs<(sequence "D%u", 8, 13)>;

class Convention<string keyword, int number, CalleeSavedRegs preserved = Preserved>
    : CallingConv<keyword, number> {
  let Arguments = argumentRules;
  let Results = resultRules;
  let CalleeSaved = preserved;
  let VarArgs = MuslVariadic;
}

def C : Convention<"ccc", 0>;
def Fast : Convention<"fastcc", 8>;
def Cold : Convention<"coldcc", 9>;

// The ABI has none of the following. A stub of the procedure linkage table destroys r14, r15 and
// r28, so a function cannot preserve those.
def Tail : Convention<"tailcc", 18> { let CalleePops = 1; let VarArgs = ?; }
def PreserveMost : Convention<"preserve_mostcc", 14,
                              CalleeSavedRegs<(add Preserved, (sequence "D%u", 3, 6))>>;
def PreserveAll : Convention<"preserve_allcc", 15,
                             CalleeSavedRegs<(add Preserved, (sequence "D%u", 0, 6))>>;
def AnyReg : Convention<"anyregcc", 13, CalleeSavedRegs<(add Preserved, (sequence "D%u", 0, 7))>>;
