//! # Registers

/// Anything that an operand of an instruction can be declared as.
class OperandType;

/// The name of a register's low bits. An operand asks for it with `RegisterView` or `${name:width}`.
class NameAt<int width, string name> {
  /// How many bits.
  int Width = width;
  /// As assembly spells it.
  string Name = name;
}

/// A register. As the type of an operand, it fixes the operand to this register.
///
///     foreach i = 0...31 in def R#i : Register<"r"#i, i, dwarf = i>;
///     def D0 : Register<"r1:0", 0, parts = [R0, R1]>;
class Register<string name, int encoding = 0, int dwarf = -1, list<Register> parts = []>
    : OperandType {
  /// As assembly spells it.
  string Name = name;
  /// The number that encodings put in their fields.
  int Encoding = encoding;
  /// Its number in unwind data, or -1. One without a number is described by its parts.
  int Dwarf = dwarf;
  /// The registers that it is made of, least significant first.
  list<Register> Parts = parts;
  /// It has bits beyond its parts, as a vector register has beyond a float in its low half.
  bit ExceedsParts = 0;
  /// For meanings: an instruction that writes its only part clears those further bits.
  bit ClearedByPart = 0;
  /// Its other names.
  list<NameAt> Names = [];
  /// Further names for all of it, which are read but not printed.
  list<string> Spellings = [];
}

/// The condition flags. They are never allocated: one pattern sets them and reads them, and nothing
/// that the engines put in between changes them. List them in `Defs` and `Uses`.
class Flags<string name> : Register<name>;

/// In a list of registers: those whose names a format gives for a range of numbers, up or down.
/// `add` joins registers and lists, and `sub` takes the others from its first argument.
def sequence;

/// Registers in an order.
///
///     def Arguments : RegisterList<(add R7, (sequence "R%u", 0, 3))>;
class RegisterList<dag members> {
  /// A dag of `add`, `sub` and `sequence`.
  dag Members = members;
}

/// Registers that an operand may be any of. The allocator prefers the earlier ones, so those that
/// a call destroys come first. Reserved members can be named, but are never allocated.
///
/// A type has one class, which needs `Moves`. A class without types only narrows an operand, and
/// moves as the class that contains it does.
///
///     def GPR : RegisterClass<[i1, i8, i16, i32], (sequence "R%u", 0, 31)>;
class RegisterClass<list<ValueType> types, dag members> : RegisterList<members>, OperandType {
  /// The types whose values live in it.
  list<ValueType> Holds = types;
  /// A member that reads as zero, and so serves for the constant 0.
  Register Zero = ?;
  /// The bytes that a spill takes. By default, those of its widest type.
  int Size = !div(!add(!foldl(8, types, most, type, !if(!gt(type.Bits, most), type.Bits, most)), 7), 8);
  /// For meanings: how many bits a member has, if that is fewer than a spill takes.
  int MemberBits = ?;
  /// Its values live in stack slots, and its members are only where conventions pass them. An
  /// operand `$x` of such a class is the two operands `$x_base` and `$x_offset`. Its members
  /// may be a stack, so a value that arrives in one is always stored, even if nothing uses it, and
  /// a function that returns nothing makes no tail call to one that returns such a value.
  /// Where an instruction has several in members, its inputs are loaded from the last to the first,
  /// and its results are stored from the first to the last. No value is copied from one member to
  /// another, and one that goes from slot to slot passes through the first member.
  bit InMemory = 0;
}

/// A class or a fixed register, printed by the name of its low bits.
///
///     def GPR32 : RegisterView<GPR, 32>;
class RegisterView<OperandType of, int width> : OperandType {
  /// A `RegisterClass` or a `Register`.
  OperandType Of = of;
  /// The `NameAt.Width` to print.
  int Width = width;
}

/// So many registers of a class whose numbers follow each other. Its bits and its name are those of
/// the first, and `${name+1}` is the second. A `DirectIntrinsic` gives each a value of its own.
///
///     def Triple : RegisterRun<GPR, 3>;
class RegisterRun<OperandType of, int length> : OperandType {
  /// A `RegisterClass`, or a `RegisterView` of one.
  OperandType Of = of;
  /// Up to 8.
  int Length = length;
}

/// Registers that assembly may name besides, in an operand of a class at a width (0 for the whole).
class AlsoInAssembly<RegisterClass of, int width, list<Register> registers> {
  /// The class.
  RegisterClass Of = of;
  /// As in a `RegisterView`.
  int Width = width;
  /// The registers.
  list<Register> Registers = registers;
}

/// How the engines copy, spill and reload the registers of a class. None of it may change flags.
/// Each field is a template, as in a `Case`.
///
///     def : Moves<GPR, [(MOV $dst, $src)], [(STORE $reg, $base, $offset)], [(LOAD $reg, $base, $offset)]>;
class Moves<RegisterClass of, list<dag> copy, list<dag> spill, list<dag> reload> {
  /// The class.
  RegisterClass Class = of;
  /// From `$src` to `$dst`. For the class of pointers, either may be the stack pointer.
  list<dag> Copy = copy;
  /// From `$reg` to `$base + $offset`.
  list<dag> Spill = spill;
  /// From `$base + $offset` to `$reg`.
  list<dag> Reload = reload;
  /// Optional, for prologues: `$first` to `$base + $offset`, and `$second` just above it.
  list<dag> SpillPair = [];
  /// The reverse of `SpillPair`.
  list<dag> ReloadPair = [];
  /// Optional, for prologues: allocates room for `$reg` and saves it, with its effects declared.
  list<dag> Push = [];
  /// The reverse of `Push`.
  list<dag> Pop = [];
  /// Optional: as `Push`, for `$first` and `$second` just above it. With it, `Push` too takes the room
  /// of two registers, and uses the lower half.
  list<dag> PushPair = [];
  /// The reverse of `PushPair`.
  list<dag> PopPair = [];
}
