//! What a description says about the doings of its instructions.

use super::Model;
use super::operands::{Kind, Operand};
use super::table::{ModeId, OpId, Table};
use crate::source::Span;
use rustc_hash::FxHashMap;
use tablesmith_isa::meaning::core::Value;
use tablesmith_isa::meaning::{Formula, Meaning, NodeId, StateId};
use tablesmith_isa::op::Op;
use tablesmith_isa::register::{ClassId, Reg};
use tablesmith_isa::template::Opcode;
use tablesmith_isa::types::Type;

/// A value, over the sources of a meaning without effects.
pub(crate) struct Expression {
    pub meaning: Meaning,
    pub value: NodeId,
}

/// An intrinsic, or a function of the library.
pub(crate) struct Function {
    pub operands: Vec<Type>,
    pub result: Type,
    /// `None` if the result is `void`.
    pub value: Option<Expression>,
}

/// One use of a core operation in a `Does`.
pub(crate) struct Application {
    pub op: OpId,
    pub operands: Vec<Value>,
    pub result: Value,
}

pub(crate) struct State {
    pub bits: u32,
    pub usual: Option<i64>,
    /// The `Flags` that it is one of.
    pub within: Option<Reg>,
}

/// The flag between the links of a chain.
#[derive(Clone, Copy)]
pub(crate) struct Carry {
    pub state: StateId,
    pub inverts_borrow: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Fill {
    Zeros,
    Ones,
    Sign,
}

/// What stands above a value in its register.
#[derive(Clone, Copy)]
pub(crate) struct Holding {
    pub fill: Fill,
    /// Above so many bits, there may be anything.
    pub up_to: u32,
}

impl Holding {
    /// The low bits of a register of some width that holds a value.
    pub fn filled(self, formula: &mut Formula, value: NodeId, width: u32) -> NodeId {
        let bits = self.up_to.min(width).max(formula.bits(value));
        match self.fill {
            Fill::Ones if bits > formula.bits(value) => {
                let ones = formula.constant(bits - formula.bits(value), -1);
                formula.join(ones, value)
            }
            Fill::Sign => formula.resize(Op::Sext, value, bits),
            _ => formula.resize(Op::Zext, value, bits),
        }
    }
}

/// Each has its symbol as operand 0.
pub(crate) struct Relocated {
    pub span: Span,
    pub refers: Expression,
    pub fills: Expression,
}

#[derive(Default)]
pub(crate) struct Meanings<'a> {
    pub states: Table<'a, StateId, State>,
    /// The state that is the address of a symbol, by the symbol's name.
    pub addresses: FxHashMap<&'a str, StateId>,
    /// For a register, the one around it whose further bits a write clears.
    pub cleared: FxHashMap<Reg, Reg>,
    pub holdings: FxHashMap<Type, Holding>,
    pub carry: Option<Carry>,
    pub instructions: FxHashMap<Opcode, Meaning>,
    /// For each of the compiler's instructions, each after those that make its operands.
    pub applications: FxHashMap<Opcode, Vec<Application>>,
    /// They were said of other registers than the description's. They serve to derive from, and nothing answers to them.
    pub are_borrowed: bool,
    pub modes: FxHashMap<ModeId, Expression>,
    pub intrinsics: FxHashMap<OpId, Function>,
    /// By their symbols.
    pub library: FxHashMap<&'a str, Function>,
    /// By their places in the model's table.
    pub relocations: Vec<Option<Relocated>>,
}

impl Meanings<'_> {
    pub fn drop_borrowed(&mut self) {
        if self.are_borrowed {
            *self = Self::default();
        }
    }
}

impl Model<'_> {
    /// The bits of a register: as many as the widest class that has it keeps.
    pub fn register_bits(&self, reg: Reg) -> u32 {
        let of_classes = self.classes.iter().filter(|(_, class)| class.members.contains(&reg));
        let of_parts = self.registers[reg].parts.iter().map(|&part| self.register_bits(part)).sum::<u32>();
        let known = of_classes.map(|(_, class)| class.bits).chain([of_parts]).max();
        known.filter(|&bits| bits != 0).unwrap_or(self.pointer.bits())
    }

    /// The class that the values in an operand belong to.
    pub fn home_of_operand(&self, operand: &Operand) -> Option<ClassId> {
        match operand.kind {
            Kind::Class(class) => Some(self.classes[class].home),
            Kind::Fixed(reg) => self.home_of(reg),
            _ => None,
        }
    }

    /// The bits of an operand's register, or those of any number.
    pub fn operand_bits(&self, kind: Kind) -> u32 {
        match kind {
            Kind::Class(class) => self.register_bits(self.classes[class].members[0]),
            Kind::Fixed(reg) => self.register_bits(reg),
            Kind::Imm(_) | Kind::Label(_) | Kind::Symbol => i64::BITS,
        }
    }
}
