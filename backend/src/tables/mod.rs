//! The types of a generated target.
//!
//! This is the contract between `tablesmith-gen` and the engines of the same version. It is public
//! for generated code alone, and changes without notice.

mod calls;
mod examples;
mod frame;
mod instructions;
pub mod int;
mod registers;
mod runtime;
pub mod samples;
mod selection;
pub mod trace;
pub mod tree;

pub use crate::emit::code::Code;
pub use crate::mir::{MachineOp, Operand};
pub use crate::node::Value;
pub use crate::select::{Bindings, Bound, Matcher};
pub use calls::*;
pub use examples::*;
pub use frame::*;
pub use instructions::*;
pub use registers::*;
pub use selection::*;
pub use tablesmith_isa::op::Op;
pub use tablesmith_isa::reach::Reach;
pub use tablesmith_isa::types::Type;
// These are most of what a pattern says.
pub use {Arg::Input, Arg::Temp, MachineOp::Inst};

/// Everything that the engines know about a processor.
pub struct Target {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub tables: Tables,
}

pub struct Tables {
    pub description: &'static str,
    pub triple: &'static str,
    /// The first parts of the triples that it serves.
    pub architectures: &'static [&'static str],
    pub clang_flags: &'static [&'static str],
    /// The `"target-features"` with which C passes wide vectors, or all floats and vectors, in another way.
    pub wide_vector_features: &'static [&'static str],
    pub soft_float_features: &'static [&'static str],
    pub data_layout: &'static str,
    /// The type of pointers, and of the widest integer in one register of the pointers' class.
    pub pointer: Type,
    /// Loads and stores work at any address.
    pub unaligned_access: bool,
    /// Of the two extensions of an `i32`, that by its sign is the cheaper.
    pub prefers_sign_extension: bool,
    /// The width of the signed offset in an address, or 0 if large offsets are not to be split.
    pub offset_bits: u32,
    /// The description says that it has holes.
    pub is_incomplete: bool,
    pub object: ObjectFormat,
    pub registers: &'static [Register],
    pub classes: &'static [RegisterClass],
    /// The class that holds each legal type, by [`Type::index`].
    pub homes: [Option<ClassId>; Type::SIMPLE],
    pub reserved: Units,
    pub instructions: &'static [Instruction],
    pub jump: Opcode,
    /// Instructions without operands that do nothing, the longest first.
    pub nops: &'static [Opcode],
    /// Finds the best pattern for a value, and binds its operands.
    pub select: fn(&Matcher<'_>, Value, &mut Bindings) -> Option<&'static Pattern>,
    pub legality: Legality,
    /// The bits of each [`Reach`] that patterns cover.
    pub symbol_ways: u8,
    /// Whether a pattern takes this mask, of two vectors or of the same one twice.
    pub shuffles: fn(Type, i64, bool) -> bool,
    pub intrinsics: &'static [Intrinsic],
    pub lower: fn(Op, Type, Type) -> Option<Lowering>,
    /// The names of the library functions and routines that generated code may call.
    pub library: &'static [&'static str],
    pub conventions: &'static [Convention],
    pub frame: Frame,
    pub examples: Examples,
}

pub struct ObjectFormat {
    pub machine: u16,
    pub flags: u32,
    pub function_alignment: u32,
    pub loop_alignment: u32,
    /// Every instruction's address is a multiple of this.
    pub instruction_alignment: u32,
    pub absolute_32: u32,
    pub absolute_64: Option<u32>,
    pub relative_32: u32,
    /// Sections of attributes: name, ELF type and contents.
    pub sections: &'static [(&'static str, u32, &'static [u8])],
    pub preamble: &'static [&'static str],
}

impl Target {
    /// Its name, as `--target` takes it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// One line about it.
    pub fn description(&self) -> &'static str {
        self.tables.description
    }

    /// The triple for which clang makes IR that suits it.
    pub fn triple(&self) -> &'static str {
        self.tables.triple
    }

    /// What clang needs, beyond the triple, to make such IR.
    pub fn clang_flags(&self) -> &'static [&'static str] {
        self.tables.clang_flags
    }

    /// Whether it compiles for the architecture that a triple starts with.
    pub fn serves(&self, triple: &str) -> bool {
        triple.split('-').next().is_some_and(|architecture| self.tables.architectures.contains(&architecture))
    }
}

impl Tables {
    #[inline]
    pub fn register(&self, reg: Reg) -> &'static Register {
        &self.registers[usize::from(reg.0)]
    }

    #[inline]
    pub fn units(&self, reg: Reg) -> Units {
        self.register(reg).units
    }

    pub fn units_of(&self, regs: &[Reg]) -> Units {
        regs.iter().fold(0, |all, &reg| all | self.units(reg))
    }

    #[inline]
    pub fn class(&self, class: ClassId) -> &'static RegisterClass {
        &self.classes[usize::from(class.0)]
    }

    #[inline]
    pub fn instruction(&self, opcode: Opcode) -> &'static Instruction {
        &self.instructions[usize::from(opcode.0)]
    }

    /// The class that holds values of a type, if the type is legal.
    #[inline]
    pub fn home(&self, ty: Type) -> Option<ClassId> {
        *self.homes.get(ty.index())?
    }

    pub fn pointer_class(&self) -> ClassId {
        self.home(self.pointer).expect("the generator checks that pointers have a class")
    }

    /// The widest legal integer type. Wider integers are split into these.
    pub fn word(&self) -> Type {
        if self.home(Type::I64).is_some() { Type::I64 } else { self.pointer }
    }
}
