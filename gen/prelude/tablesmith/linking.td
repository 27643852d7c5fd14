//! # Linking
//!
//! The linker puts a number into some bits, and most relocations have said both already. The number
//! is the distance to what one `Refers` to if it has `Bits`, and else what it `Fills`, or what the
//! `Target` or a `DataRelocation` uses it for. The bits are its `Bits` or its data, or those of its
//! kin, or else those of its operand in the words that list it among their `Fixups`.
//!
//! A register or a `State` is the thread pointer to a thread-local relocation, and so is what that
//! loads. A distance must fit its bits with a sign, and any other number with a sign or without.
//! A relocation derives from the classes below to say more.

/// What executables look like. Without one, these defaults hold.
class Linking {
  /// Segments with different rights lie in different pages of so many bytes.
  int PageSize = 0x1000;
  /// The address of an executable that no script places.
  int ImageBase = 0x10000;
  /// Thread-local variables end at the thread pointer, rather than follow it.
  bit VariablesBelow = 0;
  /// The bytes between the thread pointer and the variables that follow it, less their alignment.
  int ControlBlock = 0;
  /// The bits of `e_flags` that an object with code must have as `ElfFlags` has them.
  int AbiFlags = 0;
  /// Asks start-up code to call an `ifunc`'s resolver, and to store what that gives.
  Relocation Resolves = ?;
  /// Lines of assembly that jump to the address which is stored at `$x`.
  list<string> Stub = [];
}

def UsualLinking : Linking;

/// A symbol that the linker defines if a program wants it.
class ProvidedSymbol<string name, string section, int offset = 0> {
  /// Its name.
  string Name = name;
  /// The output section that it counts from.
  string Section = section;
  /// Its distance from the start of that.
  int Offset = offset;
}

/// Some bits of a word, which get the bits of a number in their order.
class Slot<int width, int mask, int low = 0, int bias = 0, int offset = 0> {
  /// The bits of the word: 8, 16, 32 or 64.
  int Width = width;
  /// Those that are filled in.
  int Mask = mask;
  /// The lowest bit of the number that they get.
  int Low = low;
  /// Is added to the number first, which rounds an upper part whose lower one has a sign.
  int Bias = bias;
  /// The bytes from the relocation's place to the word.
  int Offset = offset;
  /// It serves only words that have these bits as `Tested` has them.
  int TestMask = 0;
  /// See `TestMask`.
  int Tested = 0;
}

/// Says a relocation's bits, where nothing else does.
class Placed<list<Slot> slots> {
  /// Each that serves the word is filled in. If none does, the encodings say the bits.
  list<Slot> Slots = slots;
}

/// Its number must fit its bits with a sign.
class FitsSigned;

/// Its number must fit its bits without a sign.
class FitsUnsigned;

/// Its bits take what they can of its number.
class Truncated;

/// What it refers to must be aligned.
class MultipleOf<int step> {
  /// In bytes.
  int Multiple = step;
}

/// Its symbol labels the word of another relocation. `$x` is what that one refers to, and `PC` its
/// place.
class Partnered;

/// It has a number of its own for a weak symbol that nothing defines.
class IfAbsent<int number> {
  /// The number.
  int WhenAbsent = number;
}

/// Its `got` entry has further words.
class EntryStarts<list<int> words> {
  /// They come before the value that it holds.
  list<int> FirstWords = words;
}

/// It puts an address into the low bits of some data, whatever that loses.
class SetsData<int width> : Truncated {
  /// How many bits, or 0 for an unsigned LEB128 number that keeps its length.
  int DataWidth = width;
}

/// It adds an address to what some data holds.
class AddsToData<int width> : SetsData<width>;

/// It takes an address from what some data holds.
class TakesFromData<int width> : SetsData<width>;

/// It only allows a linker to improve code, which this one does not do.
class Hint;

/// It marks as many bytes of no-ops as its addend says. The linker deletes those that it takes to
/// bring their end to a multiple of the next greater power of two.
class CodePadding;

/// Its code serves shared libraries, and becomes other code in a static executable. Further
/// relocations within that code are dropped.
class Rewritten<list<string> lines, string replaced = "", int before = 0> {
  /// The new code as assembly, in which `$x` is the symbol.
  list<string> Becomes = lines;
  /// The bytes that the old code must have, in hexadecimal. `..` is any, and spaces do not count.
  string Replaced = replaced;
  /// How many bytes before the relocation's place the code starts.
  int Before = before;
}
