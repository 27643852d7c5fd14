//! Instructions, and the templates that make them.

use super::{ClassId, Code, MachineOp, Operand, Reg, Units};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opcode(pub u16);

/// A test on the operands of an instruction, or on the inputs of a step.
pub type Condition = fn(&[Operand]) -> bool;

pub struct Instruction {
    pub name: &'static str,
    /// The `.td` file and line.
    pub source: &'static str,
    /// Appends its bytes, or says that no encoding fits its operands.
    pub encode: fn(&[Operand], &mut Code) -> bool,
    /// Results first, then temporaries, then inputs. An address counts as its parts.
    pub operands: &'static [OperandInfo],
    /// Empty for a macro.
    pub syntax: &'static [Syntax],
    /// What it becomes if no encoding fits.
    pub expansions: &'static [Alternative],
    /// The inputs that may stay in their slots, each with what the instruction then becomes.
    pub folds: &'static [(u8, &'static [Alternative])],
    /// The allocatable registers that it destroys besides its results.
    pub clobbers: Units,
    pub sets_flags: bool,
    pub reads_flags: bool,
    /// Its first two inputs may be swapped.
    pub commutable: bool,
    /// The branch that is taken exactly when this one is not.
    pub inverse: Option<Opcode>,
    /// The instruction that does two of these at neighbouring addresses, and the bytes that each takes.
    pub pair: Option<(Opcode, u8)>,
    pub upper: Upper,
}

impl Instruction {
    pub const PLAIN: Self = Self {
        name: "",
        source: "",
        encode: |_, _| false,
        operands: &[],
        syntax: &[],
        expansions: &[],
        folds: &[],
        clobbers: 0,
        sets_flags: false,
        reads_flags: false,
        commutable: false,
        inverse: None,
        pair: None,
        upper: Upper::Unknown,
    };
}

/// What an instruction leaves in the upper bits of its result's register.
#[derive(Clone, Copy, PartialEq)]
pub enum Upper {
    Unknown,
    /// Copies of the sign of the low so many bits.
    Sign(u8),
    /// Zeros above the low so many bits.
    Zero(u8),
    /// As `Sign`, and the instruction does nothing else.
    SignExtends(u8),
    ZeroExtends(u8),
    /// Whatever holds for all of its inputs.
    LikeAll,
    /// As `LikeAll`, and zeros where any input has them.
    Masked,
}

#[derive(Clone, Copy)]
pub struct OperandInfo {
    pub name: &'static str,
    pub kind: OperandKind,
    /// For a register, the width whose name is printed, or 0.
    pub width: u16,
    /// For the base of an address, how many operands later its offset is. It may be a frame slot.
    pub offset_after: Option<u8>,
    /// For the first part of an address, the name and the mode of the whole.
    pub address: Option<(&'static str, &'static AddressMode)>,
}

pub struct AddressMode {
    pub syntax: &'static [Syntax],
    /// The parts that each form gives. `Input` is any value, and `Library` any symbol.
    pub forms: &'static [&'static [Arg]],
}

impl OperandInfo {
    const fn new(name: &'static str, kind: OperandKind) -> Self {
        Self { name, kind, width: 0, offset_after: None, address: None }
    }

    pub const fn class(name: &'static str, class: ClassId) -> Self {
        Self::new(name, OperandKind::Reg(Role::Use, Constraint::Class(class)))
    }

    pub const fn fixed(name: &'static str, reg: Reg) -> Self {
        Self::new(name, OperandKind::Reg(Role::Use, Constraint::Fixed(reg)))
    }

    pub const fn tied(name: &'static str, result: u8) -> Self {
        Self::new(name, OperandKind::Reg(Role::Use, Constraint::Tied(result)))
    }

    pub const fn imm(name: &'static str, range: &'static Immediate) -> Self {
        Self::new(name, OperandKind::Imm(range))
    }

    pub const fn label(name: &'static str, range: &'static Immediate) -> Self {
        Self::new(name, OperandKind::Label(range))
    }

    pub const fn symbol(name: &'static str) -> Self {
        Self::new(name, OperandKind::Symbol)
    }

    const fn role(self, role: Role) -> Self {
        match self.kind {
            OperandKind::Reg(_, constraint) => Self { kind: OperandKind::Reg(role, constraint), ..self },
            _ => self,
        }
    }

    pub const fn result(self) -> Self {
        self.role(Role::Def)
    }

    pub const fn early_result(self) -> Self {
        self.role(Role::EarlyDef)
    }

    pub const fn width(self, width: u16) -> Self {
        Self { width, ..self }
    }

    pub const fn offset_after(self, distance: u8) -> Self {
        Self { offset_after: Some(distance), ..self }
    }

    pub const fn starts(self, name: &'static str, mode: &'static AddressMode) -> Self {
        Self { address: Some((name, mode)), ..self }
    }
}

#[derive(Clone, Copy)]
pub enum OperandKind {
    Reg(Role, Constraint),
    Imm(&'static Immediate),
    /// A branch target, at a distance from the start of the instruction.
    Label(&'static Immediate),
    Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Use,
    Def,
    /// Written before the inputs are read, so it shares a register with none.
    EarlyDef,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constraint {
    Class(ClassId),
    Fixed(Reg),
    /// An input in the register of the result at this index.
    Tied(u8),
    /// For stack maps: wherever the value is, or in its slot.
    Anywhere,
    Slot,
    /// A pointer that a collector may change where it is, and in the next operand the new pointer.
    /// It is in a slot, or if `registers` perhaps in one that the call preserves.
    InPlace {
        registers: bool,
    },
}

pub struct Immediate {
    /// Values at the edges of what it accepts.
    pub examples: &'static [i64],
    pub accepts: fn(i64) -> bool,
}

/// One way to print an instruction or an address.
pub struct Syntax {
    pub when: Option<Condition>,
    pub text: &'static str,
}

/// One way to carry out a macro or a frame step.
pub struct Alternative {
    /// The `.td` file and line.
    pub source: &'static str,
    pub when: Option<Condition>,
    /// It changes the flags, although the macro does not.
    pub needs_dead_flags: bool,
    pub body: &'static [Template],
}

/// An instruction, a label or a declared effect, with holes.
pub struct Template(pub MachineOp, pub &'static [Arg]);

#[derive(Clone, Copy)]
pub enum Arg {
    /// An operand of the macro, an input of the step, or a binding of the pattern.
    Input(u8),
    /// An integer function of an input.
    Apply(fn(i64) -> i64, u8),
    /// An input, and which of the parts of its register.
    Part(u8, u8),
    /// A virtual register of the pattern.
    Temp(u8),
    Imm(i64),
    Reg(Reg),
    /// A label of the template, as a branch target.
    Label(u8),
    /// A label of the template, as a symbol for a relocation.
    LabelSymbol(u8),
    Library(u16),
    /// An absent part of an address.
    None,
}

pub struct Relocation {
    pub name: &'static str,
    pub elf_type: u32,
    /// It counts from the end of the instruction rather than from its own place.
    pub from_end: bool,
    /// Added to the symbol's addend.
    pub bias: i64,
    /// How many bytes it patches.
    pub size: u8,
    /// The bits that it sets for a value.
    pub bits: fn(i64) -> u64,
}

/// Some bits of a value, moved up to bit `to` of a word.
#[inline]
pub const fn field(value: i64, bits: std::ops::Range<u32>, to: u32) -> u64 {
    (value as u64 >> bits.start & u64::MAX >> (64 - (bits.end - bits.start))) << to
}
