//! Terms and conditions over some inputs, which encodings, syntaxes and templates share.
//!
//! The inputs are the operands of an instruction, the inputs of a frame step or the bindings of a pattern. They may be
//! of any type that turns into an [`Operand`], so that the compiler need not copy its own.

use crate::immediate::{Immediate, Transform};
use crate::operand::{Label, Operand, Symbol};
use crate::register::{Reg, RegSet, Register};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term<'a> {
    Input(u8),
    Int(i64),
    Reg(Reg),
    /// An absent part of an address.
    Absent,
    Apply(&'a Transform<'a>, &'a Self),
    /// Two inputs added, for a field that holds both.
    Sum(u8, u8),
    /// An input, and which of the parts of its register.
    Part(u8, u8),
    /// A virtual register of a pattern.
    Temp(u8),
    /// A label of the template, as a branch target.
    Label(u8),
    /// A label of the template, as a symbol for a relocation.
    LabelSymbol(u8),
    /// A function of the library.
    Library(u16),
}

impl Term<'_> {
    /// Its value. Labels keep the numbers that their template gives them.
    #[inline(always)]
    pub fn evaluate<T: Copy + Into<Operand>>(&self, inputs: &[T], registers: &[Register<'_>]) -> Operand {
        match *self {
            Self::Input(index) => inputs[usize::from(index)].into(),
            _ => self.compute(inputs, registers),
        }
    }

    /// Kept out of line, since most terms are plain inputs.
    fn compute<T: Copy + Into<Operand>>(&self, inputs: &[T], registers: &[Register<'_>]) -> Operand {
        match *self {
            Self::Input(index) => inputs[usize::from(index)].into(),
            Self::Int(value) => Operand::Imm(value),
            Self::Reg(reg) => Operand::Reg(reg),
            Self::Apply(transform, argument) => {
                Operand::Imm(transform.apply(argument.evaluate(inputs, registers).number(registers)))
            }
            Self::Sum(a, b) => {
                let number = |index: u8| inputs[usize::from(index)].into().number(registers);
                Operand::Imm(number(a).wrapping_add(number(b)))
            }
            Self::Part(index, part) => {
                let Operand::Reg(whole) = inputs[usize::from(index)].into() else { return Operand::None };
                let parts = registers[usize::from(whole.0)].parts;
                parts.get(usize::from(part)).map_or(Operand::None, |&part| Operand::Reg(part))
            }
            Self::Label(label) => Operand::Label(Label(label.into()), 0),
            Self::LabelSymbol(label) => Operand::Symbol(Symbol::Label(label.into()), 0),
            Self::Library(function) => Operand::Symbol(Symbol::Library(function.into()), 0),
            Self::Absent | Self::Temp(_) => Operand::None,
        }
    }

    /// The input that it is, or the last that it is made from.
    pub fn input(&self) -> Option<usize> {
        match *self {
            Self::Input(index) | Self::Part(index, _) => Some(index.into()),
            Self::Sum(a, b) => Some(a.max(b).into()),
            Self::Apply(_, argument) => argument.input(),
            _ => None,
        }
    }

    pub fn is_constant(&self) -> bool {
        self.input().is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition<'a> {
    Always,
    All(&'a [Self]),
    Any(&'a [Self]),
    Not(&'a Self),
    Same(Term<'a>, Term<'a>),
    In(Term<'a>, &'a RegSet),
    /// A number or a distance that the immediate accepts, or a symbol if it takes those.
    Fits(Term<'a>, &'a Immediate<'a>),
    IsSymbol(Term<'a>),
}

impl<'a> Condition<'a> {
    /// Visits the conditions that must all hold for it to.
    #[inline]
    pub fn for_each_part(&self, visit: &mut impl FnMut(&Self)) {
        match self {
            Self::Always => {}
            Self::All(parts) => parts.iter().for_each(|part| part.for_each_part(visit)),
            _ => visit(self),
        }
    }

    /// Nearly every condition is a plain test or a list of them, and those take no call.
    #[inline(always)]
    pub fn holds<T: Copy + Into<Operand>>(&self, inputs: &[T], registers: &[Register<'_>]) -> bool {
        let parts = match self {
            Self::Always => return true,
            Self::All(parts) => parts,
            _ => std::slice::from_ref(self),
        };
        for part in parts {
            if !part.test(inputs, registers) {
                return false;
            }
        }
        true
    }

    #[inline(never)]
    fn combine<T: Copy + Into<Operand>>(&self, inputs: &[T], registers: &[Register<'_>]) -> bool {
        match self {
            Self::Any(parts) => parts.iter().any(|part| part.test(inputs, registers)),
            Self::Not(part) => !part.test(inputs, registers),
            _ => self.holds(inputs, registers),
        }
    }

    #[inline(always)]
    fn test<T: Copy + Into<Operand>>(&self, inputs: &[T], registers: &[Register<'_>]) -> bool {
        match self {
            Self::Always => true,
            Self::All(_) | Self::Any(_) | Self::Not(_) => self.combine(inputs, registers),
            Self::In(term, set) => term.evaluate(inputs, registers).reg().is_some_and(|reg| set.contains(reg)),
            Self::Same(a, b) => {
                let a = a.evaluate(inputs, registers);
                match *b {
                    Term::Int(value) => a == Operand::Imm(value),
                    Term::Reg(reg) => a == Operand::Reg(reg),
                    Term::Absent => a == Operand::None,
                    _ => a == b.evaluate(inputs, registers),
                }
            }
            Self::Fits(term, immediate) => match term.evaluate(inputs, registers) {
                Operand::Imm(value) | Operand::Label(_, value) => immediate.accepts(value),
                Operand::Symbol(..) => immediate.or_symbol,
                _ => false,
            },
            Self::IsSymbol(term) => matches!(term.evaluate(inputs, registers), Operand::Symbol(..)),
        }
    }
}
