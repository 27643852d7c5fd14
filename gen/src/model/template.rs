//! Templates: instructions on real registers, with labels and the effects that they declare.

use tablesmith_isa::template::{Effect, Opcode, Statement};
use tablesmith_isa::term::Term;

pub(crate) type Template<'a> = &'a [Statement<'a>];

/// The effects by their names in the prelude, each with the number of its arguments.
pub(crate) const EFFECTS: [(&str, Effect, usize); 6] = [
    ("allocated", Effect::Allocated, 1),
    ("freed", Effect::Freed, 1),
    ("saved", Effect::Saved, 2),
    ("restored", Effect::Restored, 1),
    ("frame_set", Effect::FrameSet, 1),
    ("frame_left", Effect::FrameLeft, 1),
];

/// Whether the code round some cases may have the flags in use.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flags {
    Kept,
    Free,
}

/// The instructions of a template, each with its operands.
pub(crate) fn instructions_of<'a>(
    template: &[Statement<'a>],
) -> impl DoubleEndedIterator<Item = (Opcode, &'a [Term<'a>])> {
    template.iter().filter_map(|statement| match *statement {
        Statement::Inst(opcode, terms) => Some((opcode, terms)),
        _ => None,
    })
}
