//! # Probes
//!
//! [`conform`](conform.md#meanings) runs each instruction that has a `Does`, and compares. It sets
//! and reads registers by their `Moves`, and `State`s as the records here say.

/// Where a `State` lies in a `StateWord`.
class StateAt<State state, int low, list<int> values = []> {
  /// The state.
  State Of = state;
  /// Its lowest bit.
  int Low = low;
  /// The values that it may be given, if not all.
  list<int> Values = values;
}

/// States that a program reads and writes together, as bits of a register of the pointers' class.
/// Both templates may use the stack and any instruction. They change no other register, and of other
/// states only those of earlier words.
///
///     def : StateWord<[StateAt<Carry, 0>, StateAt<Zero, 1>], [(GETF $reg)], [(SETF $reg)]>;
class StateWord<list<StateAt> states, list<dag> read, list<dag> write> {
  /// A state is in at most one word.
  list<StateAt> States = states;
  /// A template that puts the word in `$reg`.
  list<dag> Read = read;
  /// A template that takes the word from `$reg`.
  list<dag> Write = write;
  /// What is written to the other bits, as far as the 64th. They are not compared.
  int Rest = 0;
  /// If not 0, the word is so many bytes of memory at `$base + $offset`, and `$reg` is spare.
  int Bytes = 0;
}

/// Keeps instructions from being run on some inputs, or on all, as where an emulator is at fault.
/// Every summary names them.
///
///     def : Unprobed<[DIV], "the emulator stops"> { let Inputs = (icmp_eq $rs2, 0); }
class Unprobed<list<Instruction> instructions, string reason> {
  /// Each has a `Does`.
  list<Instruction> Instructions = instructions;
  /// For the summary.
  string Reason = reason;
  /// A test of what they read, as [Meanings](#meanings) has values.
  dag Inputs = (seq 1);
}
