//! # Scheduling
//!
//! The compiler orders instructions, forms bundles and fills delay slots by what their `Does` reads
//! and writes. It leaves an instruction where it is, and moves no other past it, if that has no
//! `Does`, has no effect, or may trap without touching memory. So it does a macro with a label.

/// The cycles from the start of some instructions to that of one which reads their results without
/// waiting. The processor must wait by itself: the compiler adds no no-ops for it.
///
///     Latency<[MUL, MULH], 3>
class Latency<list<Instruction> instructions, int cycles> {
  /// The instructions.
  list<Instruction> Instructions = instructions;
  /// From 1 to 255.
  int Cycles = cycles;
}

/// Has the compiler avoid stalls, and form the bundles of any `Bundling`. Delay slots are filled
/// without it. A description has at most one.
class Scheduling {
  /// The latency of whatever reads memory.
  int LoadLatency = 1;
  /// Those of other instructions, where they are not 1. The last that has an instruction counts.
  list<Latency> Latencies = [];
  /// Further instructions and macros that stay as they are and where they are, outside any bundle
  /// or delay slot.
  list<Instruction> Pinned = [];
  /// The instructions whose results no other member of their bundle may take.
  list<Instruction> Unforwarded = [];
  /// Reserved registers that hold nothing but within one macro or frame step. The others are taken
  /// to be always in use.
  list<Register> Transient = [];
}
