// Calling conventions: LP64D and LP64 of the RISC-V psABI, and variations on them.
//
// The front end has already flattened the small structures that travel in float registers.

include "features.td"

def IntArgs : RegisterList<(sequence "A%u", 0, 7)>;
def FloatArgs : RegisterList<(sequence "FA%u", 0, 7)>;
def IntResults : RegisterList<(add A0, A1)>;
def FloatResults : RegisterList<(add FA0, FA1)>;
def StaticChain : RegisterList<(add T2)>;

def HalfAsSingle : CCIfType<[f16], [CCBitConvertToType<f32>]>;
class FloatsIn<RegisterList registers> : CCIfType<[f32, f64], [CCAssignToReg<registers>]>;

// LP64 has no floats in registers, and LP64D cannot do without those.
class UnlessSoft<RegisterList registers> : CCUnlessFeatures<[FollowsLP64], [
  HalfAsSingle, FloatsIn<registers>, CCUnlessFeatures<[HasD], [CCIfType<[f32, f64], [CCRefuse]>]>]>;
def : Unsaved<[FollowsLP64], FPR>;

def Standard : CalleeSavedRegs<(add (sequence "S%u", 0, 11), (sequence "FS%u", 0, 11))>;

class LP64D<string keyword, int number>
    : UsualConvention<keyword, number, i64, IntArgs, IntResults, Standard, alignment = 16> {
  // A named float takes a float register. When none is left, it goes on as an integer.
  let FirstForArguments = [CCIfNest<[CCAssignToReg<StaticChain>]>,
                           CCIfNamed<[UnlessSoft<FloatArgs>]>];
  let FirstForResults = [UnlessSoft<FloatResults>];
}

def C : LP64D<"ccc", 0>;
def Cold : LP64D<"coldcc", 9>;
def Tail : LP64D<"tailcc", 18> { let CalleePops = 1; }

// Narrow integers are widened as their attributes say. All else is cut into 64-bit parts.
defvar asIntegers = [CCPromoteToType<i64>, CCBitConvertToType<i64>];

defvar unusual = [CCIfNest<[CCAssignToReg<StaticChain>]>, CCIfByVal<[CCPassIndirect]>];

// As in LLVM, it also passes arguments in temporaries.
def FastIntArgs : RegisterList<(add IntArgs, (sequence "T%u", 3, 6))>;
def FastFloatArgs : RegisterList<(add FloatArgs, (sequence "FT%u", 0, 11))>;
def Fast : LP64D<"fastcc", 8> {
  let Arguments = unusual
                # [HalfAsSingle, FloatsIn<FastFloatArgs>,
                   CCIfType<[f32, f64], [CCAssignToStack<4, 4>]>]
                # asIntegers # [CCAssignPartsToReg<FastIntArgs>, CCAssignToStack<8, 8, 8>];
  let VarArgs = ?;
}

// t1 to t3 are left to the stubs of the procedure linkage table.
def MostRegisters : CalleeSavedRegs<(add (sequence "S%u", 0, 11), IntArgs, T0, T4, T5, T6)>;
def PreserveMost : LP64D<"preserve_mostcc", 14> { let CalleeSaved = MostRegisters; }
def PreserveAll : LP64D<"preserve_allcc", 15> {
  let CalleeSaved = CalleeSavedRegs<(add MostRegisters, FPR)>;
}
def AnyRegister : LP64D<"anyregcc", 13> {
  let CalleeSaved = CalleeSavedRegs<(add MostRegisters, T2, T3, FPR)>;
}
