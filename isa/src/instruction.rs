//! Instructions, and their operands.

use crate::encoding::Piece;
use crate::immediate::Immediate;
use crate::operand::Operand;
use crate::reading::{Prefixes, Reading};
use crate::register::{ClassId, Reg, Units};
use crate::relocation::{Origin, Relocation};
use crate::syntax::Syntax;
use crate::template::{Case, Opcode};
use crate::term::Term;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub name: &'a str,
    /// The `.td` file and line.
    pub source: &'a str,
    /// Results first, then temporaries, then inputs. An address counts as its parts.
    pub operands: &'a [OperandInfo<'a>],
    /// The first whose condition holds is printed. Empty for a macro.
    pub syntax: &'a [Syntax<'a>],
    pub encoding: &'a [Piece<'a>],
    /// What it becomes if it is a macro, or if no encoding fits.
    pub expansions: &'a [Case<'a>],
    /// The inputs that may stay in their slots, each with what the instruction then becomes.
    pub folds: &'a [(u8, &'a [Case<'a>])],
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
    /// If it stands for a value in a pool, the load that takes its place. Its own encoding and text are the entry's.
    pub loaded_by: Option<Opcode>,
    pub upper: Upper,
    /// So many instructions after it run before the program goes where it says.
    pub delay_slots: u8,
    /// Some operand is a run of several registers.
    pub has_runs: bool,
    pub reading: &'a Reading<'a>,
}

impl Instruction<'_> {
    /// What a generated table leaves unsaid about an instruction.
    pub const PLAIN: Self = Self {
        name: "",
        source: "",
        operands: &[],
        syntax: &[],
        encoding: &[],
        expansions: &[],
        folds: &[],
        clobbers: 0,
        sets_flags: false,
        reads_flags: false,
        commutable: false,
        inverse: None,
        pair: None,
        loaded_by: None,
        upper: Upper::Unknown,
        delay_slots: 0,
        has_runs: false,
        reading: &Reading::PLAIN,
    };

    #[inline]
    pub fn is_macro(&self) -> bool {
        self.syntax.is_empty()
    }

    /// Its results and its temporaries. A run comes once for each of its registers.
    pub fn outputs(&self) -> impl Iterator<Item = &OperandInfo<'_>> {
        self.operands.iter().filter(|info| info.is_written()).flat_map(OperandInfo::for_each_register)
    }

    /// The same for its inputs.
    pub fn inputs(&self) -> impl Iterator<Item = &OperandInfo<'_>> {
        self.operands.iter().filter(|info| !info.is_written()).flat_map(OperandInfo::for_each_register)
    }

    /// The index of each operand that is a run, and those of its later registers. The compiler keeps these after all
    /// operands, where no encoding or text looks.
    pub fn runs(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        let runs = self.operands.iter().enumerate().filter(|(_, info)| info.run > 1);
        runs.scan(self.operands.len(), |next, (first, info)| {
            let later = *next..*next + usize::from(info.run) - 1;
            *next = later.end;
            Some((first, later))
        })
    }

    /// Its first address: the index of the first part, and the mode.
    pub fn address(&self) -> Option<(usize, &AddressMode<'_>)> {
        self.operands.iter().enumerate().find_map(|(index, info)| Some((index, info.address?.1)))
    }

    /// If its label counts from the page that it lies in, the bits of address within a page.
    pub fn label_page_bits(&self) -> Option<u8> {
        self.encoding.iter().find_map(|piece| match piece {
            Piece::Relocate(Relocation { origin: Origin::Page(bits), .. }, _) => Some(*bits),
            _ => None,
        })
    }

    /// Sets of forms, one for each of its addresses and each with the index of its first part, that have every form
    /// between them. Without an address, there is one set.
    pub fn form_sets(&self) -> Vec<Vec<(usize, &[Term<'_>])>> {
        let modes = self.operands.iter().enumerate().filter_map(|(index, info)| Some((index, info.address?.1.forms)));
        form_sets(&modes.collect::<Vec<_>>()).map(|set| set.map(|(first, form)| (first, *form)).collect()).collect()
    }

    /// Whether each immediate and each distance lies in the range of its operand.
    #[inline]
    pub fn holds_numbers(&self, operands: &[Operand]) -> bool {
        self.operands.iter().zip(operands).all(|(info, operand)| match (operand.imm(), info.kind) {
            (Some(number), OperandKind::Imm(range) | OperandKind::Label(range)) => range.accepts(number),
            _ => true,
        })
    }
}

/// See [`Instruction::form_sets`]. Each address is one form ahead of the one before, so that they differ.
pub fn form_sets<'f, F>(modes: &[(usize, &'f [F])]) -> impl Iterator<Item = impl Iterator<Item = (usize, &'f F)>> {
    let count = modes.iter().map(|(_, forms)| forms.len()).max().unwrap_or(1);
    (0..count).map(move |set| modes.iter().zip(set..).map(|(&(first, forms), at)| (first, &forms[at % forms.len()])))
}

/// What an instruction leaves in the upper bits of its result's register.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    /// Zeros where any input has them, and above the low so many bits.
    MaskedBelow(u8),
}

#[derive(Clone, Copy)]
pub struct OperandInfo<'a> {
    pub name: &'a str,
    pub kind: OperandKind<'a>,
    /// For a register, the width whose name is printed, or 0.
    pub width: u16,
    /// For a register, how many it stands for: itself, and those with the next numbers.
    pub run: u8,
    /// For the base of an address, how many operands later its offset is. It may be a frame slot.
    pub offset_after: Option<u8>,
    /// For the first part of an address, the name and the mode of the whole.
    pub address: Option<(&'a str, &'a AddressMode<'a>)>,
}

pub struct AddressMode<'a> {
    /// Its conditions count their inputs from the first part.
    pub syntax: &'a [Syntax<'a>],
    /// The parts that each form gives. `Input` is any value, and `Library` any symbol.
    pub forms: &'a [&'a [Term<'a>]],
    /// Texts that are read but not printed.
    pub spellings: &'a [Syntax<'a>],
    /// Its texts in the other dialect.
    pub in_dialect: &'a [Syntax<'a>],
    /// The prefixes that change it.
    pub prefixes: Prefixes,
}

impl<'a> OperandInfo<'a> {
    const fn new(name: &'a str, kind: OperandKind<'a>) -> Self {
        Self { name, kind, width: 0, run: 1, offset_after: None, address: None }
    }

    fn is_written(&self) -> bool {
        matches!(self.kind, OperandKind::Reg(Role::Def | Role::EarlyDef, _))
    }

    fn for_each_register(&self) -> impl Iterator<Item = &Self> {
        std::iter::repeat_n(self, self.run.into())
    }

    pub const fn class(name: &'a str, class: ClassId) -> Self {
        Self::new(name, OperandKind::Reg(Role::Use, Constraint::Class(class)))
    }

    pub const fn fixed(name: &'a str, reg: Reg) -> Self {
        Self::new(name, OperandKind::Reg(Role::Use, Constraint::Fixed(reg)))
    }

    pub const fn tied(name: &'a str, result: u8) -> Self {
        Self::new(name, OperandKind::Reg(Role::Use, Constraint::Tied(result)))
    }

    pub const fn imm(name: &'a str, range: &'a Immediate<'a>) -> Self {
        Self::new(name, OperandKind::Imm(range))
    }

    pub const fn label(name: &'a str, range: &'a Immediate<'a>) -> Self {
        Self::new(name, OperandKind::Label(range))
    }

    pub const fn symbol(name: &'a str) -> Self {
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

    pub const fn run(self, run: u8) -> Self {
        Self { run, ..self }
    }

    pub const fn offset_after(self, distance: u8) -> Self {
        Self { offset_after: Some(distance), ..self }
    }

    pub const fn starts(self, name: &'a str, mode: &'a AddressMode<'a>) -> Self {
        Self { address: Some((name, mode)), ..self }
    }
}

#[derive(Clone, Copy)]
pub enum OperandKind<'a> {
    Reg(Role, Constraint),
    Imm(&'a Immediate<'a>),
    /// A branch target, at a distance from the start of the instruction.
    Label(&'a Immediate<'a>),
    Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Use,
    Def,
    /// Written before the inputs are read, so it shares a register with none.
    EarlyDef,
}

/// Where the allocator must put an operand.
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
