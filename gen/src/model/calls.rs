//! Calling conventions.

use super::table::ListId;
use crate::records::Record;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::register::{Reg, Units};
use tablesmith_isa::template::Statement;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

pub(crate) struct Convention<'a> {
    pub record: Record<'a>,
    /// Empty if LLVM IR can name it only by its number.
    pub keyword: &'a str,
    pub number: u32,
    pub arguments: Vec<Rule<'a>>,
    pub results: Vec<Rule<'a>>,
    pub callee_saved: ListId,
    /// All that a call leaves as it was: what the callee saves, and what nobody allocates.
    pub preserved: Units,
    pub reserved_stack: u32,
    pub variadic: Option<Variadic>,
    pub interrupt: Option<Interrupt<'a>>,
}

pub(crate) struct Interrupt<'a> {
    pub ret: &'a [Statement<'a>],
    pub pushed: u32,
    pub vector_section: &'a str,
}

pub(crate) struct Rule<'a> {
    pub record: Record<'a>,
    pub kind: RuleKind<'a>,
}

pub(crate) enum RuleKind<'a> {
    If { test: Test, negated: bool, rules: Vec<Rule<'a>> },
    Promote(Type),
    Convert(Type),
    ExtendFloat(Type),
    WidenLanes { bits: u32, narrowest: u32 },
    SplitVector(u32),
    Indirect,
    Registers(ListId, Option<ListId>),
    SomeRegisters(ListId),
    BytesInRegisters(ListId),
    AlignRegisters(ListId, u8),
    AlignStack(u32),
    Exhaust(ListId),
    MirrorInShadow,
    Refuse,
    Stack { size: u32, min_size: u32, align: u32, max_align: u32 },
}

/// As `Test` in the tables. The emitter prints all but `Type`, `VectorOf` and `Features` with `Debug`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Test {
    Type(Types),
    VectorUpTo(u32),
    FloatLanes(u32),
    VectorOf(Types),
    Lanes(u32),
    UnevenLanes,
    WiderThan(u32),
    Aligned(u32),
    Group,
    Array,
    Unnamed,
    VariadicFunction,
    NoneOverflowed,
    ByVal,
    StructReturn,
    Nest,
    Extended,
    Features(FeatureSet),
}

pub(crate) struct Variadic {
    pub banks: Vec<(ListId, Type)>,
    /// A variant of `SaveArea` in the tables.
    pub area: &'static str,
    pub size: u32,
    pub fields: Vec<ListField>,
    /// The register that tells the callee how many of a bank's are in use, and that bank.
    pub count: Option<(Reg, u8)>,
}

pub(crate) struct ListField {
    pub offset: u32,
    pub ty: Type,
    /// A variant of `ListBase` in the tables.
    pub base: &'static str,
    pub constant: i64,
    pub scale: i64,
    pub bank: u8,
}
