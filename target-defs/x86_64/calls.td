// Calling conventions. The front end has already classified aggregates: it passes their eightbytes
// as scalars, or the whole as `byval`.

include "features.td"
include "wide_registers.td"

//===--- System V (psABI, 3.2.3) ---===//

def IntArguments : RegisterList<(add RDI, RSI, RDX, RCX, R8, R9)>;
def SseArguments : RegisterList<(sequence "XMM%u", 0, 7)>;
def WideArguments : RegisterList<(sequence "YMM%u", 0, 7)>;
def StaticChain : RegisterList<(add R10)>;

// LLVM adds RCX for a third integer, XMM2 for a third half, and XMM2 and XMM3 for vectors.
def IntResults : RegisterList<(add RAX, RDX, RCX)>;
def FloatResults : RegisterList<(add XMM0, XMM1)>;
def HalfResults : RegisterList<(sequence "XMM%u", 0, 2)>;
def VectorResults : RegisterList<(sequence "XMM%u", 0, 3)>;
def WideResults : RegisterList<(sequence "YMM%u", 0, 3)>;
def X87Results : RegisterList<(add ST0, ST1)>;

// The psABI leaves the upper bits open, but clang's callees rely on an extension to 32 bits.
def ExtendNarrow : CCIfExtended<[CCPromoteToType<i32>]>;
def BoolAsByte : CCIfType<[i1], [CCPromoteToType<i8>]>;
def HalfAsFloat : CCIfType<[f16], [CCBitConvertToType<f32>]>;
def InEightbytes : CCAssignToStack<8, 8>;

// Without AVX, the psABI has only vectors of 8 and 16 bytes. LLVM cuts the others up, unless it
// can pad one to a whole register.
defvar byLanes = [CCSplitLanes];
def VectorShapes : CCIfVector<[
  CCIfVectorOf<[i1], [CCIfUnevenLanes<byLanes>, CCIfLanes<1, byLanes>, CCWidenLanes<128>]>,
  CCIfVectorOf<[i1, i128, f80, f128], byLanes>,
  CCIfVectorOf<[integer, f32, f64], [CCIfLanes<1, byLanes>,
                                     CCIfVectorUpTo<64, [CCIfUnevenLanes<byLanes>]>]>,
  CCIfWiderThan<128, [CCIfUnevenLanes<byLanes>, CCSplitVector<128>]>]>;

// With AVX it has those of 32 bytes too, which `place` places.
class WideShapes<list<CCAction> place> : CCIfFeatures<[HasAVX], [
  CCIfVectorOf<[i1], [CCIfLanes<32, [CCWidenLanes<256>]>]>,
  CCIfVectorOf<[integer, f16, f32, f64], [
    CCIfWiderThan<256, [CCIfUnevenLanes<byLanes>, CCSplitVector<256>]>,
    CCIfWiderThan<128, !listconcat([CCBitConvertToType<v4i64>], place)>]>]>;

// AVX-512 has longer ones in registers that this description lacks.
def NoZmm : CCIfFeatures<[HasAVX512F], [CCIfVector<[CCIfWiderThan<256, [CCRefuse]>]>]>;

// A variadic function gets even its named ones on the stack.
defvar wideOnStack = CCAssignToStack<32, 32, maxAlign = 32>;
def WideVectors
    : WideShapes<[CCIfVarArg<[wideOnStack]>, CCAssignToReg<WideArguments>, wideOnStack]>;

defvar asVector = [CCBitConvertToType<v2i64>, CCAssignToReg<SseArguments>, CCAssignToStack<16, 16>];

// Unlike an `i128` by itself, such a lane may start in the last register.
def WideLanes : CCIfVectorOf<[i128], [CCBitConvertToType<i64>, CCAssignPartsToReg<IntArguments>,
                                      CCAssignToStack<8, 8, 8>]>;

defvar sysvArguments = [
  CCIfVector<[WideVectors, WideLanes, VectorShapes]>,
  CCIfByVal<[CCAssignToStack<8, 8, maxAlign = 0x10000>]>,
  CCIfNest<[CCAssignToReg<StaticChain>]>,
  ExtendNarrow,
  BoolAsByte,
  HalfAsFloat,
  // Both halves of an `i128` go in registers, or both on the stack.
  CCIfType<[integer], [CCAssignToReg<IntArguments>, InEightbytes]>,
  CCIfType<[f32, f64], [CCAssignToReg<SseArguments>, InEightbytes]>,
  CCIfType<[any128], [CCAssignPartsToReg<SseArguments>, CCAssignToStack<16, 16>]>,
  CCIfType<[f80], [CCAssignToStack<16, 16>]>,
  // A short vector is the low part of a whole one.
  CCIfVectorUpTo<64, !listconcat([CCBitConvertToType<f64>, CCAssignToReg<SseArguments>], asVector)>,
  CCIfVectorUpTo<128, asVector>];

defvar sysvResults = [
  WideShapes<[CCAssignToReg<WideResults>]>,
  VectorShapes,
  BoolAsByte,
  CCIfType<[f16], [CCBitConvertToType<f32>, CCAssignToReg<HalfResults>]>,
  CCIfType<[integer], [CCAssignToReg<IntResults>]>,
  // LLVM returns a third and a fourth float on the x87 stack.
  CCIfType<[f32, f64], [CCAssignToReg<FloatResults>, CCExtendFloatToType<f80>]>,
  CCIfType<[any128], [CCAssignToReg<VectorResults>]>,
  CCIfType<[f80], [CCAssignToReg<X87Results>]>,
  CCIfVectorUpTo<64, [CCBitConvertToType<f64>, CCAssignToReg<VectorResults>]>,
  CCIfVectorUpTo<128, [CCBitConvertToType<v2i64>, CCAssignToReg<VectorResults>]>];

// psABI, 3.5.7.
defvar savedBanks = [SavedBank<IntArguments, i64>, SavedBank<SseArguments, v2i64>];
def SysVList : Variadic<savedBanks, "Local", 24, [
  ListField<0, i32, "Zero", scale = 8>,                            // gp_offset
  ListField<4, i32, "Zero", constant = 48, scale = 16, bank = 1>,  // fp_offset
  ListField<8, i64, "StackArguments">,                             // overflow_arg_area
  ListField<16, i64, "SaveArea">]> {                               // reg_save_area
  let Count = RAX;
  let CountedBank = 1;
}

def SysVSaved : CalleeSavedRegs<(add RBP, R15, R14, R13, R12, RBX)>;
def MostSaved : CalleeSavedRegs<(add SysVSaved, RAX, IntArguments, R10)>;
def AllSaved : CalleeSavedRegs<(add MostSaved, VR)>;
def ColdSaved : CalleeSavedRegs<(sub (add AllSaved, R11), RAX)>;

class SysV<string keyword, int number, CalleeSavedRegs calleeSaved = SysVSaved>
    : CallingConv<keyword, number> {
  // No other compiler's code calls a `fastcc` function.
  defvar first = !if(!eq(keyword, "fastcc"), []<CCAction>, [NoZmm]);
  let Arguments = first # sysvArguments;
  let Results = first # sysvResults;
  let CalleeSaved = calleeSaved;
  let ReturnsResultAddress = 1;
  let VarArgs = SysVList;
}

def C : SysV<"ccc", 0>;
def Fast : SysV<"fastcc", 8>;
def Cold : SysV<"coldcc", 9, ColdSaved>;
def AnyReg : SysV<"anyregcc", 13, AllSaved>;
def PreserveMost : SysV<"preserve_mostcc", 14, MostSaved>;
def PreserveAll : SysV<"preserve_allcc", 15, AllSaved>;
def Tail : SysV<"tailcc", 18> { let CalleePops = 1; }
def ExplicitSysV : SysV<"x86_64_sysvcc", 78>;

//===--- Microsoft x64 ---===//

// Each of the first four arguments has an integer and an SSE register, and uses up both.
def Win64Ints : RegisterList<(add RCX, RDX, R8, R9)>;
def Win64Floats : RegisterList<(sequence "XMM%u", 0, 3)>;

def Win64 : CallingConv<"win64cc", 79> {
  let Arguments = [
    NoZmm,
    WideShapes<[CCPassIndirect]>,
    VectorShapes,
    CCIfByVal<[CCPassIndirect]>,
    CCIfNest<[CCAssignToReg<StaticChain>]>,
    CCIfVectorUpTo<128, [CCBitConvertToType<v2i64>, CCPassIndirect]>,
    CCIfType<[f80, f128], [CCPassIndirect]>,
    ExtendNarrow,
    BoolAsByte,
    HalfAsFloat,
    CCIfType<[f32, f64], [CCIfVarArg<[CCMirrorInShadow]>,
                          CCAssignToRegWithShadow<Win64Floats, Win64Ints>, InEightbytes]>,
    // A long integer may start in the last register.
    CCIfType<[integer], [CCAssignToRegWithShadow<Win64Ints, Win64Floats>,
                         CCAssignPartsToReg<Win64Ints>, CCExhaustReg<Win64Floats>,
                         CCAssignToStack<8, 8, maxAlign = 8>]>];
  let Results = !listconcat([NoZmm], sysvResults);
  let CalleeSaved = CalleeSavedRegs<(add SysVSaved, RSI, RDI, (sequence "XMM%u", 6, 15))>;
  let ReservedStack = 32;
  let ReturnsResultAddress = 1;
  // The registers go to their homes in the reserved area, so the list is one pointer.
  let VarArgs = Variadic<[SavedBank<Win64Ints, i64>], "Reserved", 8,
                         [ListField<0, i64, "StackArguments", constant = -32, scale = 8>]>;
}
