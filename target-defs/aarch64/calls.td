// AAPCS64, as Linux uses it. The front end has done stage B of the standard's parameter passing: a
// homogeneous aggregate arrives as an array, a small structure as integers, and a large one by
// address.

include "features.td"

def IntArguments : RegisterList<(sequence "X%u", 0, 7)>;
// The same eight registers: whichever list takes one, the other loses it.
def FloatArguments : RegisterList<(sequence "D%u", 0, 7)>;
def VectorArguments : RegisterList<(sequence "Q%u", 0, 7)>;

// A group gets registers for all of its members or for none, and then no later argument of its kind
// gets one either.
class AllOrNone<list<Types> types, RegisterList registers>
    : CCIfType<types, [CCAssignToReg<registers>, CCExhaustReg<registers>]>;

// The standard has only vectors of 8 and 16 bytes. LLVM widens or pads the others if it can, and
// else cuts them up.
defvar byLanes = [CCSplitLanes];
def VectorShapes : CCIfVector<[
  CCIfVectorOf<[i1], [CCIfUnevenLanes<byLanes>, CCIfLanes<1, byLanes>]>,
  CCIfVectorOf<[i8], [CCIfLanes<3, byLanes>]>,
  CCWidenLanes<64>,
  CCIfVectorOf<[i1], [CCWidenLanes<128>]>,
  CCIfVectorOf<[i1], byLanes>,
  CCIfVectorOf<[i128], [CCIfArray<[CCBitConvertToType<i64>, AllOrNone<[i64], IntArguments>]>,
                        CCSplitLanes]>,
  CCIfVectorOf<[f128], [CCSplitLanes, CCBitConvertToType<f128>]>,
  CCIfWiderThan<128, [CCIfUnevenLanes<[CCIfVectorOf<[i64], [CCSplitVector<64>]>, CCSplitLanes]>,
                      CCSplitVector<128>]>]>;

defvar onStack = CCAssignToStack<8, 8>;
// With general registers only, a float goes as the integer with its bits.
def WithoutNEON : CCUnlessFeatures<[HasNEON], [
  CCIfVector<[CCRefuse]>,
  CCIfType<[anyfloat], [CCIfFeatures<[HasFP], [CCRefuse]>]>,
  CCIfType<[f16], [CCBitConvertToType<i16>]>,
  CCIfType<[f32], [CCBitConvertToType<i32>]>,
  CCIfType<[f64, f128], [CCBitConvertToType<i64>]>]>;

defvar inRegisters = [
  WithoutNEON,
  VectorShapes,
  // A `bool` is a whole byte. C leaves the bits above any narrow value undefined.
  CCIfExtended<[CCPromoteToType<i32>]>,
  CCIfType<[i1], [CCPromoteToType<i8>]>,
  CCIfType<[f16], [CCBitConvertToType<f32>, AllOrNone<[f32], FloatArguments>,
                   CCBitConvertToType<i16>, onStack]>,
  CCIfVectorUpTo<64, [CCBitConvertToType<f64>]>,
  CCIfVectorOf<[f16], [CCBitConvertToType<v8i16>]>,
  AllOrNone<[f32, f64], FloatArguments>,
  AllOrNone<[f128, anyvector], VectorArguments>,
  // What is aligned to 16 bytes starts in an even register.
  CCIfType<[i64], [CCIfGroup<[CCIfAligned<16, [CCAlignReg<IntArguments, 2>]>]>]>,
  AllOrNone<[integer], IntArguments>
];

// Unnamed arguments are passed as named ones are. Each offset in `va_list` counts up to zero from
// below the top of its bank.
def VariadicArguments : Variadic<
    [SavedBank<IntArguments, i64>, SavedBank<VectorArguments, f128>], "Local", 32,
    [ListField<0, iptr, "StackArguments">,                              // __stack
     ListField<8, iptr, "SaveArea", constant = 64>,                     // __gr_top
     ListField<16, iptr, "SaveArea", constant = 192>,                   // __vr_top
     ListField<24, i32, "Zero", constant = -64, scale = 8, bank = 0>,   // __gr_offs
     ListField<28, i32, "Zero", constant = -128, scale = 16, bank = 1>  // __vr_offs
    ]>;

defvar savedIntegers = (sequence "X%u", 19, 29);
defvar savedFloats = (sequence "D%u", 8, 15);

class AAPCS<string keyword, int number, dag saved = (add savedIntegers, savedFloats)>
    : CallingConv<keyword, number> {
  let Arguments = !listconcat([CCIfByVal<[CCAssignToStack<8, 8, maxAlign = 0x40000000>]>,
                               CCIfSRet<[CCAssignToReg<RegisterList<(add X8)>>]>,
                               CCIfNest<[CCAssignToReg<RegisterList<(add X15)>>]>],
                              inRegisters, [onStack]);
  let Results = inRegisters;
  let CalleeSaved = CalleeSavedRegs<saved>;
  let GroupsArrays = 1;
  let VarArgs = VariadicArguments;
}

def C : AAPCS<"ccc", 0>;
def Fast : AAPCS<"fastcc", 8>;
def Cold : AAPCS<"coldcc", 9>;
def Tail : AAPCS<"tailcc", 18> { let CalleePops = 1; }

// None preserves x16 or x17, which a linker's veneer may destroy on the way to the callee.
defvar savedTemporaries = (add (sequence "X%u", 9, 15), savedIntegers);
def PreserveMost : AAPCS<"preserve_mostcc", 14, (add savedTemporaries, savedFloats)>;
def PreserveAll : AAPCS<"preserve_allcc", 15, (add savedTemporaries, (sequence "Q%u", 8, 31))>;
def AnyReg : AAPCS<"anyregcc", 13, (add (sequence "X%u", 0, 15), X18, savedIntegers,
                                        (sequence "Q%u", 0, 31))>;
