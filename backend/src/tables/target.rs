//! The `static` that a target is.

use super::calls::Convention;
use super::direct::Direct;
use super::flags::FlagRole;
use super::frame::Frame;
use super::habits::Habits;
use super::inline::Inline;
use super::lowering::{Lowering, LoweringRule};
use super::matcher::{Bindings, Matcher};
use super::registers::{RegisterClass, Run, Template};
use super::requests::{GuardBase, Request};
use super::selection::{Covered, Intrinsic, Legality, Pattern};
use crate::node::Value;
use std::sync::RwLock;
use tablesmith_isa::conduct::Scheduling;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::instruction::{Constraint, Instruction, OperandInfo, OperandKind};
use tablesmith_isa::machine::Machine;
use tablesmith_isa::op::Op;
use tablesmith_isa::register::{ClassId, Reg, Register, Units};
use tablesmith_isa::template::Opcode;
use tablesmith_isa::types::Type;

/// Everything that the engines know about a processor.
pub struct Target {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub tables: Tables,
}

/// A target as the functions with one set of features see it. That of a [`Target`] is for its baseline.
#[derive(Clone)]
pub struct Tables {
    pub description: &'static str,
    pub triple: &'static str,
    /// The first parts of the triples that it serves.
    pub architectures: &'static [&'static str],
    /// How the parts of triples end whose ABIs it does not follow.
    pub other_abis: &'static [&'static str],
    /// The registers that some systems keep, each with how a part of their triples starts.
    pub platform_registers: &'static [(Reg, &'static [&'static str])],
    /// The one instruction of a stub that stands for a function.
    pub jump_to_symbol: Option<Opcode>,
    /// What each relocation does. A build without the assembler has this too, for the JIT.
    pub linking: &'static tablesmith_isa::linking::Linking<'static>,
    pub clang_flags: &'static [&'static str],
    pub front_end: Option<FrontEnd>,
    /// What C's preprocessor is to know, as clang's `-D` takes it.
    pub macros: &'static [&'static str],
    /// The `"target-features"` with which C passes wide vectors, or all floats and vectors, in another way.
    pub wide_vector_features: &'static [&'static str],
    pub soft_float_features: &'static [&'static str],
    /// The values of `"target-cpu"` that bring one of `wide_vector_features`.
    pub wide_vector_processors: &'static [&'static str],
    pub features: FeatureSet,
    pub optional: &'static Optional,
    pub requests: &'static [Request],
    pub guard_bases: &'static [GuardBase],
    pub inline: Inline,
    pub data_layout: &'static str,
    /// The type of pointers, and of the widest integer in one register of the pointers' class.
    pub pointer: Type,
    /// Loads and stores work at any address.
    pub unaligned_access: bool,
    /// Of the two extensions of an `i32`, that by its sign is the cheaper.
    pub prefers_sign_extension: bool,
    /// A shift takes an instruction for each bit.
    pub shifts_by_one: bool,
    /// Some pattern has a `stepping` address.
    pub steps_addresses: bool,
    /// Patterns take a lane from a vector to one lane or to all lanes of another.
    pub moves_lanes: bool,
    /// The width of the signed offset in an address, or 0 if large offsets are not to be split.
    pub offset_bits: u32,
    /// That of an unsigned offset in units of the access, which an address may have instead, or 0.
    pub scaled_offset_bits: u32,
    pub habits: Habits,
    /// The description says that it has holes.
    pub is_incomplete: bool,
    /// The registers, the instructions and the format of objects.
    pub machine: Machine<'static>,
    /// The same, for the assembler, which borrows it for good.
    pub own_machine: fn() -> &'static Machine<'static>,
    /// Where features change the format of objects, that machine with their format.
    pub assembler_machine: Option<&'static Machine<'static>>,
    pub classes: &'static [RegisterClass],
    /// The class that holds each legal type, by [`Type::index`].
    pub homes: [Option<ClassId>; Type::SIMPLE],
    pub reserved: Units,
    /// Finds the best pattern for a value, and binds its operands.
    pub select: fn(&Matcher<'_>, Value, &mut Bindings) -> Option<&'static Pattern>,
    pub legality: Legality,
    /// The bits of each [`Reach`](tablesmith_isa::reach::Reach) that patterns cover.
    pub symbol_ways: u8,
    /// Whether a pattern takes this mask, of two vectors or of the same one twice.
    pub shuffles: fn(Type, i64, bool, FeatureSet) -> bool,
    pub intrinsics: &'static [Intrinsic],
    /// By name, and then best first.
    pub directs: &'static [Direct],
    /// In the order of their operations. The first that applies counts.
    pub lowerings: &'static [&'static LoweringRule],
    /// The names of the library functions and routines that generated code may call.
    pub library: &'static [&'static str],
    /// The functions that do not follow C's convention, each with the index of its own.
    pub helper_conventions: &'static [(&'static str, usize)],
    /// Some instruction loads from an island, so layout wants to know the dead ends.
    pub has_islands: bool,
    /// In the order of their opcodes.
    pub flag_roles: &'static [(Opcode, FlagRole)],
    pub conventions: &'static [Convention],
    pub frame: Frame,
    /// `None` if the order of instructions is all the same to it.
    pub scheduling: Option<&'static Scheduling<'static>>,
    #[cfg(feature = "inspect")]
    pub examples: &'static super::examples::Examples,
    #[cfg(not(feature = "inspect"))]
    pub examples: (),
    #[cfg(feature = "meanings")]
    pub meanings: &'static super::meanings::Meanings,
    #[cfg(not(feature = "meanings"))]
    pub meanings: (),
}

/// All that depends on a function's features, and that [`Tables`] has only for its own.
pub struct Optional {
    /// By their bits in a set.
    pub features: &'static [Feature],
    /// Values of `"target-cpu"`. The first that has a name counts.
    pub processors: &'static [(&'static [&'static str], FeatureSet)],
    /// The types that are legal only with some features.
    pub homes: &'static [(FeatureSet, Type, ClassId)],
    pub legal: &'static [Covered],
    /// An instruction and the one that takes its place. The last that applies counts.
    pub replacements: &'static [(FeatureSet, Opcode, Opcode)],
    pub cleanups: &'static [Cleanup],
    /// The registers that no convention preserves with some features.
    pub unsaved: &'static [(FeatureSet, Units)],
    /// Without these, only required choices of an encoding are taken.
    pub short_forms: FeatureSet,
    /// The name that objects and text give the baseline, and its start, which the features' mentions follow.
    pub architecture: Option<(&'static str, &'static str)>,
    pub absent: &'static [AbsentExtension],
    pub baseline: fn() -> &'static Tables,
    pub views: Views,
}

pub struct Feature {
    /// Empty if `"target-features"` cannot name it.
    pub name: &'static str,
    /// With itself.
    pub implies: FeatureSet,
    /// Lines for the text of a module that has it.
    pub preamble: &'static [&'static str],
    /// Those for one that lacks it.
    pub preamble_without: &'static [&'static str],
    pub mention: &'static str,
    /// The bits of `e_flags` that change where a module differs from the baseline in it.
    pub elf_flags: u32,
}

/// An extension that the description leaves out.
pub struct AbsentExtension {
    pub name: &'static str,
    /// How the names of its intrinsics start.
    pub prefixes: &'static [&'static str],
    pub has_scalable_vectors: bool,
}

/// What runs between a use of a class and a call or a return.
pub struct Cleanup {
    pub needs: FeatureSet,
    pub class: ClassId,
    pub body: Template,
}

/// The tables for each set of features that some function has had. They last as long as the process.
pub struct Views(pub(super) RwLock<Vec<&'static Tables>>);

impl Views {
    pub const fn none() -> Self {
        Self(RwLock::new(Vec::new()))
    }
}

/// Another processor's triple, for which clang makes IR that suits this one.
#[derive(Clone, Copy)]
pub struct FrontEnd {
    pub triple: &'static str,
    /// The types that it may align in another way.
    pub differences: &'static [&'static str],
}

/// Keeps the expression that only `conform` and `explain` need, in a build that has them.
///
/// Generated code cannot ask itself: it lies in the user's crate, and the feature is this one's.
#[cfg(feature = "inspect")]
#[doc(hidden)]
#[macro_export]
macro_rules! inspect {
    (mod $($module:tt)*) => { mod $($module)* };
    ($($expression:tt)*) => { $($expression)* };
}

/// Leaves out what only `conform` and `explain` need.
#[cfg(not(feature = "inspect"))]
#[doc(hidden)]
#[macro_export]
macro_rules! inspect {
    (mod $($module:tt)*) => {};
    ($($expression:tt)*) => {
        ()
    };
}

/// Keeps the assembly language in a build that has the assembler, as [`inspect`] keeps its tables.
#[cfg(feature = "assembly")]
#[doc(hidden)]
#[macro_export]
macro_rules! assembly_tables {
    (mod $($module:tt)*) => { mod $($module)* };
    ($($expression:tt)*) => { $($expression)* };
}

/// Leaves out the assembly language. Generated code has all of `tables` in scope.
#[cfg(not(feature = "assembly"))]
#[doc(hidden)]
#[macro_export]
macro_rules! assembly_tables {
    (mod $($module:tt)*) => {};
    ($($expression:tt)*) => {
        &Language::EMPTY
    };
}

/// Keeps what instructions do in a build that runs them, as [`inspect`] keeps its tables.
#[cfg(feature = "meanings")]
#[doc(hidden)]
#[macro_export]
macro_rules! meaning_tables {
    (mod $($module:tt)*) => { mod $($module)* };
    ($($expression:tt)*) => { $($expression)* };
}

/// Leaves out what instructions do.
#[cfg(not(feature = "meanings"))]
#[doc(hidden)]
#[macro_export]
macro_rules! meaning_tables {
    (mod $($module:tt)*) => {};
    ($($expression:tt)*) => {
        ()
    };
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
        self.tables.front_end.map_or(self.tables.triple, |front_end| front_end.triple)
    }

    /// What clang needs, beyond the triple, to make such IR.
    pub fn clang_flags(&self) -> &'static [&'static str] {
        self.tables.clang_flags
    }
}

impl Tables {
    #[inline]
    pub fn register(&self, reg: Reg) -> &'static Register<'static> {
        self.machine.register(reg)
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
    pub fn instruction(&self, opcode: Opcode) -> &'static Instruction<'static> {
        self.machine.instruction(opcode)
    }

    pub(crate) fn flag_role(&self, opcode: Opcode) -> Option<FlagRole> {
        let index = self.flag_roles.binary_search_by_key(&opcode.0, |(own, _)| own.0).ok()?;
        Some(self.flag_roles[index].1)
    }

    /// The class that holds values of a type, if the type is legal.
    #[inline]
    pub fn home(&self, ty: Type) -> Option<ClassId> {
        *self.homes.get(ty.index())?
    }

    /// The class whose values can be in a register operand of an instruction, whatever narrows it.
    pub fn home_of_operand(&self, instruction: &Instruction<'_>, operand: &OperandInfo<'_>) -> Option<ClassId> {
        let reg = match operand.kind {
            OperandKind::Reg(_, Constraint::Class(class)) => {
                let RegisterClass { order, members, .. } = self.class(class);
                order.first().copied().or_else(|| members.iter().next())?
            }
            OperandKind::Reg(_, Constraint::Fixed(reg)) => reg,
            OperandKind::Reg(_, Constraint::Tied(result)) => {
                return self.home_of_operand(instruction, &instruction.operands[usize::from(result)]);
            }
            _ => return None,
        };
        self.register(reg).class
    }

    /// So many registers of a class from one on, if the allocator hands out all of them and none is `barred`.
    pub(crate) fn run_from(&self, class: ClassId, first: Reg, length: usize, barred: Units) -> Option<Run> {
        let next = |&reg: &Reg| {
            let number = self.register(reg).encoding.checked_add(1)?;
            self.class(class).order.iter().copied().find(|&next| self.register(next).encoding == number)
        };
        let regs = std::iter::successors(Some(first), next).take(length);
        let run: Run = regs.take_while(|&reg| self.units(reg) & barred == 0).collect();
        (run.len() == length).then_some(run)
    }

    pub fn pointer_class(&self) -> ClassId {
        self.home(self.pointer).expect("the generator checks that pointers have a class")
    }

    /// The widest legal integer type. Wider integers are split into these.
    pub fn word(&self) -> Type {
        [Type::I64, Type::I32].into_iter().find(|&ty| self.home(ty).is_some()).unwrap_or(self.pointer)
    }

    /// C's `int`, as the library takes it: an `i32`, unless pointers are narrower.
    pub fn int(&self) -> Type {
        if self.pointer == Type::I16 { Type::I16 } else { Type::I32 }
    }

    /// The index of the convention of a function with the attribute `"interrupt"`.
    pub fn interrupt_convention(&self) -> Option<usize> {
        self.conventions.iter().position(|convention| convention.interrupt.is_some())
    }

    /// The index of the convention of a function of the library, if that is not C's.
    pub fn helper_convention(&self, name: &str) -> Option<usize> {
        self.helper_conventions.iter().find(|each| each.0 == name).map(|each| each.1)
    }

    /// What becomes of an operation that has no pattern, by its type and that of its first operand.
    pub fn lower(&self, op: Op, result: Type, operand: Type) -> Option<Lowering> {
        self.lowering_rule(op, result, operand)?.lowering
    }

    #[inline]
    pub fn lowering_rule(&self, op: Op, result: Type, operand: Type) -> Option<&'static LoweringRule> {
        let first = self.lowerings.partition_point(|rule| rule.op < op);
        let mut own = self.lowerings[first..].iter().take_while(|rule| rule.op == op);
        own.find(|rule| rule.serves(result, operand) && self.features.has_all(rule.needs)).copied()
    }
}
