//! What an instruction does, as a manual would write it.
//!
//! In go the dags of a `Does` that has been read without a fault. Out come lines of text. The dags are followed rather
//! than the formula, since they still have the author's names, whole vectors, and floats as floats.

mod graph;
mod read;
mod write;

use crate::records::{Dag, Value};
use read::Reader;
pub(super) use read::Scope;
use write::Writer;

/// What the marks in pseudo-code mean.
pub(super) const NOTATION: [(&str, &str); 14] = [
    (
        "a = …; b = …",
        "Writes, of which the later wins. If two operands are one register, it is read before it is written.",
    ),
    ("let x = …", "A name for a value."),
    ("PC, NEXT", "The address of the instruction, and the address after it and its delay slots."),
    ("x[7:4], x[7]", "Some bits of a value. Bit 0 is the lowest."),
    ("concat(a, b)", "The bits of several values, the highest first."),
    (
        "i32(x), f64(x), v4i32(x)",
        "`x` is worked out as that type, and a register in it gives its low bits. Where nothing says, a value is as \
         wide as its place. On a vector, each operation goes lane by lane.",
    ),
    ("sext(x), zext32(x), trunc(x)", "`x` extended by its sign or by zeros, or cut: to that width, or to its place's."),
    ("mem32[a], mem[a]", "The memory at an address: so many bits, or as many as its place or its type has."),
    ("<s  >>s  /s  %s", "On signed integers."),
    ("<u  >>u  /u  %u", "On unsigned integers."),
    ("<f  ==f  !=f", "On floats. Only `!=f` holds if either is a NaN. A number in the place of a float is its bits."),
    (
        "fadd(a, b), fadd(a, b, mode)",
        "Other operations have their names in LLVM IR. A further operand rounds to the nearest even (0), toward zero \
         (1), down (2), up (3) or to the nearest away from zero (4).",
    ),
    (
        "exceptions(x)",
        "Those that `x` raises, from bit 4 down: invalid, division by zero, overflow, underflow, inexact.",
    ),
    ("undefined", "Any bits. So is a shift by the whole width or more, and a division by zero."),
];

pub(super) struct Pseudocode {
    pub text: String,
    /// Its chief effect in a short line, or nothing.
    pub gist: String,
}

impl<'a> Scope<'_, 'a> {
    pub fn effects(self, does: &[Dag<'a>]) -> Pseudocode {
        let mut reader = Reader::new(self);
        let statements = reader.effects(does);
        let mut writer = Writer::new(&reader.graph, &statements, self.names);
        Pseudocode { gist: writer.gist(&statements), text: writer.text(&statements) }
    }

    /// A value, as if it were given to `name`.
    pub fn value(self, name: &str, value: Value<'a>) -> String {
        let mut reader = Reader::new(self);
        let statements = [reader.definition(name, value)];
        Writer::new(&reader.graph, &statements, self.names).text(&statements)
    }
}
