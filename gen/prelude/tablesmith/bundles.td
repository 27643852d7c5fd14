//! # Bundles
//!
//! A bundle is several instructions that are issued together. Each is one word of the target's
//! `InstructionAlignment`, perhaps after words that only extend it. An instruction's own encoding
//! is that of a bundle by itself. In a pattern of bits here, the highest comes first, spaces do not
//! count, and anything but `0` and `1` is either.

/// A sort of instruction that rules of order and company are about. A target has at most 32.
///
///     def Writes : Trait { let KeepsOrder = 1; let After = [Reads]; }
class Trait {
  /// Two members with it stay in the order of the text.
  bit KeepsOrder = 0;
  /// A member with it comes after those with one of these. If it must also keep its order, the
  /// text has it so.
  list<Trait> After = [];
  /// No other member may have one of these.
  list<Trait> Excludes = [];
  /// The compiler gives it no fellow member with one of these, though text may.
  list<Trait> Avoids = [];
  /// If not 0, at most so many members have it.
  int Most = 0;
  /// A bundle with it has no other member.
  bit IsAlone = 0;
}

/// The slots that may issue the words with some bits. Each member takes one of its own, and they
/// are written from the highest slot down.
class Issue<string pattern, list<int> slots, list<Trait> traits = []> {
  /// The pattern.
  string Bits = pattern;
  /// From 0 to 7. A word with none only extends the next.
  list<int> Slots = slots;
  /// What such instructions are.
  list<Trait> Traits = traits;
}

/// Text after a bundle.
class BundleSuffix<string text, list<int> marks = []> {
  /// The text. Spaces before it do not count.
  string Text = text;
  /// The places of the words that then have the bits `Marked`. No-ops keep those from being last.
  list<int> Marks = marks;
  /// The members that have one of these stay in the order of the text, whatever their `After`.
  list<Trait> Orders = [];
  /// No member may have one of these.
  list<Trait> Excludes = [];
}

/// A word that holds two instructions. It is the last, and takes the slots 1 and 0.
///
/// A *half* is an instruction with `StandsFor` whose word is never written itself: its low bits go
/// into the pair's, and the others say its group. Of two of one group whose order is free, the one
/// with the lesser fixed bits is first. Only the first may be extended.
class Pairing<string pattern, int first, int second> {
  /// The pattern, with a run of `a` for the first half and one of `b` for the second.
  string Bits = pattern;
  /// The other bits of the first half's word.
  int First = first;
  /// Those of the second's.
  int Second = second;
}

/// How instructions make up bundles. A description has at most one.
class Bundling {
  /// The text before the members. An instruction outside of it is a bundle by itself.
  string Open = "{";
  /// The text after them.
  string Close = "}";
  /// A doubled mark. Where a format has it, or before a label, it asks for an extending word; text
  /// that leaves that to the assembler has half of it.
  string LongMark = "";
  /// The most words in a bundle, up to 8.
  int MostWords;
  /// A mask of the bits that say a word's place.
  int PlaceBits;
  /// Those bits in the last word.
  int Last;
  /// Those in any other.
  int Inner;
  /// Those in a word that a suffix marks.
  int Marked = Inner;
  /// The first whose pattern a word has is its.
  list<Issue> Issues;
  /// A listing shows the first that marks the right words.
  list<BundleSuffix> Suffixes = [];
  /// The assembler forms these where it can.
  list<Pairing> Pairings = [];
  /// The relocations that count from the start of the bundle, as labels do.
  list<Relocation> FromStart = [];
  /// The registers that several members may have among their `Outs`.
  list<Register> Merged = [];
}

/// What a bundle must know of an instruction besides its bits. Each string names an operand, or is
/// empty. No two members write one register, unless both have guards and those differ.
class InBundle {
  /// A register that is the first of the `Outs` of another member, under the same guard if that has
  /// one. Its field holds how many instructions earlier that is.
  string Forwarded = "";
  /// The register that says whether it does anything.
  string Guard = "";
  /// A number that is 0 if it acts when the lowest bit of that register is set, and 1 if when that
  /// is clear.
  string GuardSense = "";
  /// A number that is not 0 if the guard is the result of another member.
  string GuardIsNew = "";
  /// The members that it replaces to save bytes: two for a word that does the work of both, or one
  /// for a half. It is extended if and only if the last of those is.
  list<Case> StandsFor = [];
  /// In place of a `Does`, the compiler's instruction whose work it does: under its guard, unless
  /// the case names that, and on the values that it takes from other members. A case may have a
  /// second instruction that reads the result of the first, which is then written nowhere.
  ///
  /// The simulator takes the first case that applies. The compiler uses any the other way, with 0
  /// for each operand that the case leaves open.
  list<Case> ActsAs = [];
}
