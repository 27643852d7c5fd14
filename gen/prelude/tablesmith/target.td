//! # The target

/// A section that every object gets, such as one of attributes.
class ObjectSection<string name, int elfType, list<int> bytes> {
  /// Its name.
  string Name = name;
  /// Its `sh_type`.
  int ElfType = elfType;
  /// Its contents.
  list<int> Bytes = bytes;
}

/// Two relocations at one place, for a distance in data between symbols of any sections.
class DifferenceRelocations<int width, Relocation add, Relocation subtract> {
  /// The bits of the data: 8, 16, 32 or 64.
  int Width = width;
  /// Adds an address to the data.
  Relocation Add = add;
  /// Takes an address from it.
  Relocation Subtract = subtract;
}

/// A register that some systems keep for themselves.
class PlatformRegister<Register register, list<string> systems> {
  /// Code for those systems leaves it alone.
  Register Kept = register;
  /// How a part of their triples starts.
  list<string> Systems = systems;
}

/// A processor with ELF objects. A description has one or more, each proved complete.
class Target {
  /// For `--target`. By default, the name of the description's folder.
  string Name = ?;
  /// One line for `tablesmith targets`.
  string Description = "";
  /// What clang's `--target` takes. With a `FrontEnd`, clang need not know it.
  string Triple = ?;
  /// For a processor that clang does not know: a triple with the same C types, for which clang leaves
  /// `va_arg` and structures to the convention. [The runtime's page](runtime.md#front-ends) lists some.
  string FrontEnd = "";
  /// The types that `FrontEnd` may align otherwise than `DataLayout` does, among `"i16"` to `"i128"`,
  /// `"f16"`, `"f32"`, `"f64"`, `"f128"`, `"ptr"` and `"struct"`. C then gets the front end's alignment.
  list<string> FrontEndDifferences = [];
  /// What `cc` predefines, each as `NAME` or `NAME=VALUE`. They replace those that name a `FrontEnd`.
  list<string> Macros = [];
  /// Other first parts of triples that it serves.
  list<string> OtherArchitectures = [];
  /// How parts of triples end that ask for an ABI which it does not follow. Such a triple is refused.
  list<string> OtherAbis = [];
  /// See `PlatformRegister`.
  list<PlatformRegister> PlatformRegisters = [];
  /// What else clang needs to make IR for it.
  list<string> ClangFlags = [];
  /// Entries of `"target-features"` with which C passes vectors of more than 128 bits in another way.
  /// A function that has one, and takes, gives or passes such a vector, is refused.
  list<string> WideVectorFeatures = [];
  /// The same, for entries with which C passes floats and all vectors in another way.
  list<string> SoftFloatFeatures = [];
  /// Values of `"target-cpu"` that bring one of `WideVectorFeatures`, where no features are listed.
  list<string> WideVectorProcessors = [];
  /// See `Request`. There are at most 128.
  list<Request> Requests = [];
  /// See `GuardBase`.
  list<GuardBase> GuardBases = [];
  /// As LLVM IR has it, for modules that have no `target datalayout`. With `E` among its items, the
  /// target is big-endian: in memory, in objects, and in the order of the parts of an argument.
  string DataLayout = ?;
  /// "little" or "big": the order of the bytes of each `Word`. By default, that of data.
  string InstructionOrder = ?;
  /// `i16`, `i32` or `i64`. C's `int` is an `i16` with the first, and else an `i32`.
  ValueType Pointer = ?;
  /// See `Feature`. The named ones among them are in the baseline.
  list<Feature> Features = [];
  /// If not empty, a name that ends in the `Mention`s of the baseline's features, in the order of their
  /// definitions. Where `Preamble` or a section of build attributes has it, a module gets its own.
  string Architecture = "";
  /// Without it, code has no encoding that is `Shorter` or `Borrowed`.
  NamedFeature ShortForms = ?;
  /// Never allocated. The stack pointer, the link register and zero registers need not be listed.
  list<Register> Reserved = [];
  /// Loads and stores work at any address. Else those that may be misaligned are split.
  bit UnalignedAccess = 1;
  /// An `i32` that is known not to be negative is extended by its sign, which is cheaper here.
  bit PrefersSignExtension = 0;
  /// A shift takes an instruction for each bit. A split integer's shift by a constant then repeats the
  /// chain that shifts by one.
  bit ShiftsByOne = 0;
  /// If not 0, the bits of the signed offset in an address. Larger offsets from one base then share
  /// the addition of their upper part.
  int OffsetBits = 0;
  /// If not 0, the bits of an unsigned offset in units of the access, which an address may have
  /// instead.
  int ScaledOffsetBits = 0;
  /// The unconditional jump. Its one operand is a `Label`.
  Instruction Jump = ?;
  /// A jump whose one operand is a `symbol` in any library, and which changes no more than a linker's stub may.
  /// With it, a shared library may hold distances to `dso_local_equivalent` functions.
  Instruction JumpToSymbol = ?;
  /// Instructions that do nothing, the longest first, for padding.
  list<Instruction> Nops = ?;
  /// Of every instruction, in bytes.
  int InstructionAlignment = ?;
  /// Of a function that is not optimised for size.
  int FunctionAlignment = InstructionAlignment;
  /// Of the top of a hot inner loop.
  int LoopAlignment = 1;
  /// While it is set, holes in the coverage are warnings, and a program that meets one is refused.
  bit Incomplete = 0;
  /// `e_machine`.
  int ElfMachine = ?;
  /// `e_flags`.
  int ElfFlags = 0;
  /// Objects have `REL` relocations, whose addends lie in the bits to be filled in, and not `RELA`.
  bit ImplicitAddends = 0;
  /// Low bits that are set in the address of every function, and that a call through one ignores.
  /// Its symbol has them too, so the relocation of a direct call `Refers` to `$x` without them.
  int FunctionMark = 0;
  /// What stands before `function` or `progbits` in assembly: `"%"` where `@` starts a comment.
  string TypeMark = "@";
  /// For an address in 16 bits of data, if pointers are so narrow.
  Relocation Absolute16 = ?;
  /// For an address in 32 bits of data.
  Relocation Absolute32 = ?;
  /// For an address in 64 bits of data, if pointers are so wide.
  Relocation Absolute64 = ?;
  /// For a distance from 32 bits of data to a symbol. Without it, jump tables and unwind data hold
  /// addresses.
  Relocation Relative32 = ?;
  /// The same from 64 bits of data, if there is one.
  Relocation Relative64 = ?;
  /// For the offset of a variable in its module's thread-local block, in data of a pointer's size.
  /// Without it, debug data leaves a debugger to find such a variable by its symbol.
  Relocation ThreadOffset = ?;
  /// How assembly asks for that, as in `"$symbol@DTPOFF"`.
  string ThreadOffsetText = "$symbol";
  /// See `DifferenceRelocations`.
  list<DifferenceRelocations> Differences = [];
  /// The name of the mapping symbol that marks where code starts in a section, if the ELF supplement asks for one.
  string CodeMappingSymbol = "";
  /// The same for data.
  string DataMappingSymbol = "";
  /// See `ObjectSection`.
  list<ObjectSection> Sections = [];
  /// Lines that assembly text starts with.
  list<string> Preamble = [];
  /// Words that an assembler takes for something else where a symbol may stand. `#` is any number. A symbol is quoted
  /// if its name, up to any dot and in small letters, is one of them.
  list<string> AssemblerWords = [];
}
