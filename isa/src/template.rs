//! Templates: sequences of instructions with holes, which macros, frame steps and patterns are made of.

use crate::operand::Operand;
use crate::register::Register;
use crate::term::{Condition, Term};

/// The number of an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Opcode(pub u16);

/// What a frame step declares about the instruction before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// Bytes.
    Allocated,
    Freed,
    /// Register, offset from the stack pointer.
    Saved,
    /// Register.
    Restored,
    /// The frame pointer is this far above the stack pointer.
    FrameSet,
    /// The frame pointer is no longer needed, and this much of what `Enter` allocated is left.
    FrameLeft,
}

/// One line of a template.
#[derive(Clone, Copy, Debug)]
pub enum Statement<'a> {
    /// An instruction, with a term for each of its operands, tied ones too.
    Inst(Opcode, &'a [Term<'a>]),
    /// The place of the template's label with this number.
    Mark(u8),
    Declare(Effect, &'a [Term<'a>]),
}

/// One way to carry out a macro or a frame step.
#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    /// The `.td` file and line.
    pub source: &'a str,
    pub when: Condition<'a>,
    /// It changes the flags, although its macro does not.
    pub needs_dead_flags: bool,
    pub body: &'a [Statement<'a>],
}

/// The first case that applies. `flags_are_dead` is asked only if the answer matters.
pub fn choose<'c, 'a, T: Copy + Into<Operand>>(
    cases: &'c [Case<'a>],
    inputs: &[T],
    registers: &[Register<'_>],
    flags_are_dead: impl Fn() -> bool,
) -> Option<&'c Case<'a>> {
    cases.iter().find(|case| case.when.holds(inputs, registers) && (!case.needs_dead_flags || flags_are_dead()))
}

/// How many labels a template has. Each use of it needs so many new ones.
pub fn label_count(body: &[Statement<'_>]) -> u32 {
    body.iter().filter(|statement| matches!(statement, Statement::Mark(_))).count() as u32
}

/// The operand for a term of a template, whose labels have been given the numbers from `first_label`.
#[inline]
pub fn fill<T: Copy + Into<Operand>>(
    term: &Term<'_>,
    inputs: &[T],
    first_label: u32,
    registers: &[Register<'_>],
) -> Operand {
    use crate::operand::{Label, Symbol};
    match *term {
        Term::Label(label) => Operand::Label(Label(first_label + u32::from(label)), 0),
        Term::LabelSymbol(label) => Operand::Symbol(Symbol::Label(first_label + u32::from(label)), 0),
        _ => term.evaluate(inputs, registers),
    }
}
