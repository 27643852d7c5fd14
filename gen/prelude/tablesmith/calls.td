//! # Calling conventions
//!
//! Each argument goes down a list of rules until one has placed all of it. Rules see an argument as
//! a *group* of parts of one type: at first one part, of the type that the source gives it. No rule
//! places a type that is not legal. If the list ends, the argument is cut into legal parts and goes
//! down it again.
//!
//! Results that the rules cannot place in registers are returned through a hidden `sret` pointer.

/// A rule.
class CCAction;

/// A rule that runs others under a condition.
class CCIf<string test, list<CCAction> actions, int number = 0> : CCAction {
  /// Which of the tests below it is.
  string Test = test;
  /// The number that the test takes, if any.
  int Number = number;
  /// Run in order while parts are left.
  list<CCAction> Actions = actions;
  /// They run if the test fails, instead.
  bit Negated = 0;
}
/// The parts have one of these types.
///
///     def FloatRule : CCIfType<[f32, f64], [CCAssignToReg<Arguments>]>;
class CCIfType<list<Types> types, list<CCAction> actions> : CCIf<"Type", actions> {
  /// The types.
  list<Types> Matches = types;
}
/// It is a vector of at most so many bits.
class CCIfVectorUpTo<int width, list<CCAction> actions> : CCIf<"VectorUpTo", actions, width>;
/// It is a vector.
class CCIfVector<list<CCAction> actions> : CCIfVectorUpTo<0x1000000, actions>;
/// It is a vector of any length, whose lanes are floats of so many bits.
class CCIfFloatLanes<int width, list<CCAction> actions> : CCIf<"FloatLanes", actions, width>;
/// It is a vector of any length, whose lanes have one of these types.
class CCIfVectorOf<list<Types> types, list<CCAction> actions> : CCIf<"VectorOf", actions> {
  /// The types.
  list<Types> Matches = types;
}
/// It is a vector of exactly so many lanes.
class CCIfLanes<int count, list<CCAction> actions> : CCIf<"Lanes", actions, count>;
/// It is a vector, and the number of its lanes is no power of two.
class CCIfUnevenLanes<list<CCAction> actions> : CCIf<"UnevenLanes", actions>;
/// Its parts have more than so many bits together.
class CCIfWiderThan<int width, list<CCAction> actions> : CCIf<"WiderThan", actions, width>;
/// Its type, `alignstack` or `byval` aligns it to at least so many bytes.
class CCIfAligned<int bytes, list<CCAction> actions> : CCIf<"Aligned", actions, bytes>;
/// It has several parts.
class CCIfGroup<list<CCAction> actions> : CCIf<"Group", actions>;
/// It is an array, or an element of one, even if that has no other.
class CCIfArray<list<CCAction> actions> : CCIf<"Array", actions>;
/// It is one of the `...` of a call.
class CCIfUnnamed<list<CCAction> actions> : CCIf<"Unnamed", actions>;
/// It is not one of the `...` of a call.
class CCIfNamed<list<CCAction> actions> : CCIfUnnamed<actions> { let Negated = 1; }
/// The function takes `...`.
class CCIfVarArg<list<CCAction> actions> : CCIf<"VariadicFunction", actions>;
/// No earlier argument lies on the stack, in whole or in part, but for those that are `byval`.
///
///     def Halved : CCIfNoneOverflowed<[CCAssignPartsToReg<Arguments>]>;
class CCIfNoneOverflowed<list<CCAction> actions> : CCIf<"NoneOverflowed", actions>;
/// It is `byval`. On the stack it is the bytes themselves; in a register, the address of a copy.
class CCIfByVal<list<CCAction> actions> : CCIf<"ByVal", actions>;
/// It is the address of the result.
class CCIfSRet<list<CCAction> actions> : CCIf<"StructReturn", actions>;
/// It is a static chain.
class CCIfNest<list<CCAction> actions> : CCIf<"Nest", actions>;
/// It is `signext` or `zeroext`.
class CCIfExtended<list<CCAction> actions> : CCIf<"Extended", actions>;
/// The function that makes the call, or is being entered, has all these features.
///
///     def WideRule : CCIfFeatures<[HasVectors], [CCAssignToReg<Arguments>]>;
class CCIfFeatures<list<NamedFeature> features, list<CCAction> actions> : CCIf<"Features", actions> {
  /// The features.
  list<NamedFeature> Features = features;
}
/// It lacks one of them.
///
///     def NarrowRule : CCUnlessFeatures<[HasVectors], [CCSplitLanes]>;
class CCUnlessFeatures<list<NamedFeature> features, list<CCAction> actions>
    : CCIfFeatures<features, actions> { let Negated = 1; }

/// Widens a narrower integer: by its sign if it is `signext`, and else with zeros or anything.
class CCPromoteToType<ValueType type> : CCAction {
  /// The wider type.
  ValueType To = type;
}
/// Takes the value's bits as one or more parts of another type, in the order that they have in
/// memory: the lowest first, or on a big-endian target the highest.
class CCBitConvertToType<ValueType type> : CCAction {
  /// The type of the parts.
  ValueType To = type;
}
/// Converts a narrower float, as `fpext` does. That may make a signalling NaN quiet.
class CCExtendFloatToType<ValueType type> : CCAction {
  /// The wider type.
  ValueType To = type;
}
/// Widens the lanes of a vector of integers by their signs, until it fills so many bits with its
/// lanes counted up to a power of two. A receiver reads only the low bits of each.
class CCWidenLanes<int width, int narrowest = 8> : CCAction {
  /// The bits to fill.
  int Width = width;
  /// The rule does nothing if a lane would then have fewer bits than this.
  int Narrowest = narrowest;
}
/// Cuts a longer vector into vectors of so many bits. Each goes down the whole list of rules as an
/// argument of its own, and is not cut again. Nor is a member of a group.
class CCSplitVector<int width> : CCAction {
  /// It must divide the vector's, or the rule does nothing. With 0, the vector is cut into scalars.
  int Width = width;
}
/// Each lane of a vector goes on as an argument of its own.
def CCSplitLanes : CCSplitVector<0>;
/// Goes on with the address of a copy instead, which is as earlier rules have widened the value. A
/// result goes through the hidden pointer, and stays widened if that takes no more bytes.
def CCPassIndirect : CCAction;

/// A rule about a list of registers, which are taken in order and never out of it.
class CCRegisters<RegisterList registers> : CCAction {
  /// The list.
  RegisterList Registers = registers;
}
/// Places all the parts in registers, or if too few are left, none.
class CCAssignToReg<RegisterList registers> : CCRegisters<registers>;
/// As `CCAssignToReg`, and each register also uses up its shadow.
class CCAssignToRegWithShadow<RegisterList registers, RegisterList shadows> : CCAssignToReg<registers> {
  /// One for each register.
  RegisterList Shadows = shadows;
}
/// Makes a later `CCAssignToRegWithShadow` put the value's bits in the shadow too.
def CCMirrorInShadow : CCAction;
/// Places as many parts as there are registers left.
class CCAssignPartsToReg<RegisterList registers> : CCRegisters<registers>;
/// Places the first words of a `byval` themselves, in as many registers as are left. Any other bytes
/// go on to the next rule, which must put them on the stack.
class CCAssignBytesToReg<RegisterList registers> : CCRegisters<registers>;
/// Skips registers until the next one's place in the list is a multiple of a number.
class CCAlignReg<RegisterList registers, int multiple> : CCRegisters<registers> {
  /// 2 for an even pair.
  int Multiple = multiple;
}
/// Skips bytes of the stack until the next one's offset is a multiple of a number.
class CCAlignStack<int bytes> : CCAction {
  /// A power of two.
  int Bytes = bytes;
}
/// Gives it no place, so that a function or a call which has it is refused.
def CCRefuse : CCAction;
/// Uses up all the registers, so that no later argument gets one.
class CCExhaustReg<RegisterList registers> : CCRegisters<registers>;
/// Places the parts side by side on the stack, at the argument's own alignment within limits. On a
/// big-endian target, a value that is smaller than its space lies at the end of that; a `byval` does not.
class CCAssignToStack<int size, int align, int maxAlign = 16, int minSize = 0> : CCAction {
  /// The space that it takes is rounded up to a multiple of this.
  int Size = size;
  /// The least space that it takes.
  int MinSize = minSize;
  /// The least alignment.
  int Align = align;
  /// The greatest alignment.
  int MaxAlign = maxAlign;
}

/// Argument registers that a variadic function saves side by side.
class SavedBank<RegisterList registers, ValueType type> {
  /// The registers.
  RegisterList Registers = registers;
  /// Each is stored as a value of this type.
  ValueType Type = type;
}

/// A field of `va_list`. `va_start` sets it to `base + constant + scale * n`, where the named
/// arguments take `n` registers of a bank.
class ListField<int offset, Types type, string base, int constant = 0, int scale = 0, int bank = 0> {
  /// Its place in the list, in bytes.
  int Offset = offset;
  /// Its type.
  Types Type = type;
  /// "Zero", "SaveArea", or "StackArguments" for the first unnamed one there. Or "FirstUnnamed" for
  /// the first of all, where the bank lies "BelowArguments"; that needs no constant and no scale.
  string Base = base;
  /// See above.
  int Constant = constant;
  /// See above.
  int Scale = scale;
  /// An index into `Variadic.Banks`.
  int Bank = bank;
}

/// How a variadic function finds its unnamed arguments.
class Variadic<list<SavedBank> banks, string area, int size, list<ListField> fields> {
  /// One after the other in the save area, which has room for every register.
  list<SavedBank> Banks = banks;
  /// "Local", "BelowArguments" to adjoin the stack arguments, or "Reserved" for `ReservedStack`.
  string Area = area;
  /// The size of `va_list`.
  int Size = size;
  /// Its fields.
  list<ListField> Fields = fields;
  /// A register in which a caller says how many registers of bank `CountedBank` it uses.
  Register Count = ?;
  /// See `Count`.
  int CountedBank = 0;
}

/// The registers that a function must give back as it found them, in the order of their saves.
class CalleeSavedRegs<dag members> : RegisterList<members>;

/// A calling convention. IR selects it by its keyword or as `cc N`. Number 0 is C's, which library
/// calls use. The stack pointer and the other reserved registers are preserved without being listed.
/// A patch point of number 13, `anyregcc`, ignores the rules and takes its operands in any register.
///
///     def Mine : CallingConv<"", 100> {
///       let Arguments = [CCAssignToReg<Arguments>, CCAssignToStack<4, 4>];
///       let Results = [CCAssignToReg<Arguments>];
///       let CalleeSaved = CalleeSavedRegs<(add)>;
///     }
class CallingConv<string keyword, int number> {
  /// As LLVM IR spells it, or empty.
  string Keyword = keyword;
  /// The `N` of `cc N`.
  int Number = number;
  /// The rules for arguments.
  list<CCAction> Arguments = ?;
  /// The rules for results.
  list<CCAction> Results = ?;
  /// A call destroys all others.
  CalleeSavedRegs CalleeSaved = ?;
  /// Bytes below the stack arguments that the caller sets aside for the callee.
  int ReservedStack = 0;
  /// The callee frees the stack arguments. Every `tail` call between two such functions is a jump.
  bit CalleePops = 0;
  /// An array of one legal type, or of floats or short vectors, is one group rather than several.
  bit GroupsArrays = 0;
  /// So is any array or structure whose scalars have one type, as those of a complex number do.
  bit GroupsAggregates = 0;
  /// A function with an `sret` argument also returns it.
  bit ReturnsResultAddress = 0;
  /// Whoever gets a `signext` or `zeroext` value relies on its upper bits. Clear it where a
  /// `FrontEnd` has those attributes and the ABI does not.
  bit TrustsExtensions = 1;
  /// Without it, no function of this convention is variadic.
  Variadic VarArgs = ?;
}

/// The convention of functions that the processor enters by itself. One that has the attribute
/// `"interrupt"` follows it too. It has no arguments and no results, and nothing may call it.
///
///     def Handler : InterruptConv<"", 101, Everything, [(RETURN_FROM_INTERRUPT)]>;
class InterruptConv<string keyword, int number, CalleeSavedRegs saved, list<dag> leave>
    : CallingConv<keyword, number> {
  let Arguments = [];
  let Results = [];
  let CalleeSaved = saved;
  /// A template that takes the place of `Frame.Return`.
  list<dag> Return = leave;
  /// The bytes that the processor pushes besides what a call does, and that `Return` takes off.
  int Pushed = 0;
  /// If not empty, a function's address goes in the section of this name and the attribute's value.
  string VectorSection = "";
}
