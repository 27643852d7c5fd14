//! Calling conventions.

use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::register::{Reg, Units};
use tablesmith_isa::template::Statement;
use tablesmith_isa::types::Type;

#[derive(Clone)]
pub struct Convention {
    /// Its keyword in LLVM IR, if it has one.
    pub keyword: &'static str,
    /// The `N` of `cc N`.
    pub number: u32,
    pub arguments: &'static [Rule],
    pub results: &'static [Rule],
    /// In the order in which they are saved.
    pub callee_saved: &'static [Reg],
    /// What a call leaves as it was.
    pub preserved: Units,
    /// Bytes below the stack arguments that belong to the callee.
    pub reserved_stack: u32,
    /// The callee frees its stack arguments, so that any call can be a tail call.
    pub callee_pops: bool,
    /// Rules see an array as one group rather than element by element.
    pub groups_arrays: bool,
    /// They see any aggregate of one type so.
    pub groups_aggregates: bool,
    /// The address of a result in memory is returned too.
    pub returns_result_address: bool,
    pub trusts_extensions: bool,
    pub variadic: Option<&'static Variadic>,
    /// If it is the processor that enters such a function.
    pub interrupt: Option<&'static Interrupt>,
}

pub struct Interrupt {
    pub ret: &'static [Statement<'static>],
    /// The bytes that the processor pushes besides what a call does.
    pub pushed: u32,
    /// How the name of the section for a function's address starts, if there is one.
    pub vector_section: &'static str,
}

pub struct Rule {
    /// The `.td` file and line.
    pub source: &'static str,
    pub kind: RuleKind,
}

pub enum RuleKind {
    If(Test, &'static [Rule]),
    Unless(Test, &'static [Rule]),
    /// Widens an integer as its attributes say.
    Promote(Type),
    /// Views the value as parts of this type.
    Convert(Type),
    /// Converts a narrower float to this one.
    ExtendFloat(Type),
    /// Widens the integer lanes of a vector until it fills `bits`, unless they would be narrower than `narrowest`.
    WidenLanes {
        bits: u32,
        narrowest: u32,
    },
    /// Cuts a vector into vectors of this many bits, or for 0 into scalars. Each starts again from the first rule.
    SplitVector(u32),
    /// Passes the address of a copy instead.
    Indirect,
    /// Takes registers for all parts or for none, and with each the shadow at the same index.
    Registers {
        regs: &'static [Reg],
        shadows: &'static [Reg],
    },
    /// Takes registers for as many parts as it can.
    SomeRegisters(&'static [Reg]),
    /// Takes registers for as many of the first words of a `byval` as it can.
    BytesInRegisters(&'static [Reg]),
    /// Skips registers until the next one's index is a multiple of the number.
    AlignRegisters(&'static [Reg], u8),
    /// Skips bytes of the stack until the next one's offset is a multiple of the number.
    AlignStack(u32),
    Exhaust(&'static [Reg]),
    /// Also copies the value's bits to the shadow of the register that it gets.
    MirrorInShadow,
    /// Gives it no place.
    Refuse,
    /// The least size and alignment of a slot, and the greatest alignment.
    Stack {
        size: u32,
        min_size: u32,
        align: u32,
        max_align: u32,
    },
}

#[derive(Clone, Copy)]
pub enum Test {
    Type(&'static [Type]),
    /// A vector of at most this many bits.
    VectorUpTo(u32),
    /// A vector of floats of this many bits each.
    FloatLanes(u32),
    /// A vector whose lanes have one of these types.
    VectorOf(&'static [Type]),
    /// A vector of this many lanes.
    Lanes(u32),
    /// A vector whose number of lanes is no power of two.
    UnevenLanes,
    /// Its parts have more than this many bits together.
    WiderThan(u32),
    /// Aligned to at least this many bytes.
    Aligned(u32),
    /// It has several parts.
    Group,
    /// It is an array, or an element of one.
    Array,
    /// It is one of the `...`.
    Unnamed,
    /// The function takes `...`.
    VariadicFunction,
    /// No earlier argument but a `byval` has a part on the stack.
    NoneOverflowed,
    ByVal,
    StructReturn,
    Nest,
    Extended,
    /// The function has all of these.
    Features(FeatureSet),
}

/// How a variadic function finds its unnamed arguments.
pub struct Variadic {
    pub banks: &'static [Bank],
    pub area: SaveArea,
    pub list_size: u32,
    pub fields: &'static [ListField],
    /// A register that tells the callee how many registers of a bank hold arguments.
    pub count: Option<(Reg, u8)>,
}

/// Argument registers that are saved side by side, each as a value of this type.
pub struct Bank(pub &'static [Reg], pub Type);

#[derive(Clone, Copy, PartialEq)]
pub enum SaveArea {
    /// Among the locals, with room for every register.
    Local,
    /// Directly below the stack arguments, so that the two are one array.
    BelowArguments,
    /// In the bytes that the caller reserves.
    Reserved,
}

/// A field of `va_list`: `base + constant + scale * (registers of the bank that are named)`.
pub struct ListField {
    pub offset: u32,
    pub ty: Type,
    pub base: ListBase,
    pub constant: i64,
    pub bank: u8,
    pub scale: i64,
}

#[derive(Clone, Copy)]
pub enum ListBase {
    Zero,
    SaveArea,
    /// The first unnamed argument on the stack.
    StackArguments,
}
