//! The types, operations and handles that functions are built from.

use crate::ir::module::GlobalId;
use crate::ir::{self, BlockId, Op, atomic};
use crate::tables::Target;
use std::sync::atomic::{AtomicU32, Ordering};

/// A number that tells a module's or a function's handles from those of any other. It is each handle's second field.
pub(super) fn new_owner() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// A function or a variable of one [`Module`](super::Module).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub(super) GlobalId, pub(super) u32);

/// A value of one [`Function`](super::Function).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(super) ir::Value, pub(super) u32);

/// A block of one [`Function`](super::Function).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(pub(super) BlockId, pub(super) u32);

/// A variable of one [`Function`](super::Function), which unlike a [`Value`] may be written many times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(pub(super) u32, pub(super) u32);

/// The type of a value. A vector has 16 bytes, and a target without registers for it works on its lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the others are named by their bits and their lanes")]
pub enum Type {
    I1,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    /// Another name for the target's integer of that width.
    Pointer,
    I128,
    I8x16,
    I16x8,
    I32x4,
    I64x2,
    F32x4,
    F64x2,
}

impl Type {
    /// The IR's type for it.
    #[inline]
    pub(super) fn on(self, target: &Target) -> ir::Type {
        match self {
            Self::I1 => ir::Type::I1,
            Self::I8 => ir::Type::I8,
            Self::I16 => ir::Type::I16,
            Self::I32 => ir::Type::I32,
            Self::I64 => ir::Type::I64,
            Self::F32 => ir::Type::F32,
            Self::F64 => ir::Type::F64,
            Self::Pointer => target.tables.pointer,
            Self::I128 => ir::Type::I128,
            Self::I8x16 => ir::Type::V16I8,
            Self::I16x8 => ir::Type::V8I16,
            Self::I32x4 => ir::Type::V4I32,
            Self::I64x2 => ir::Type::V2I64,
            Self::F32x4 => ir::Type::V4F32,
            Self::F64x2 => ir::Type::V2F64,
        }
    }
}

/// What a function takes and gives, and how.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Signature {
    /// An integer narrower than 32 bits is passed zero-extended.
    pub params: Vec<Type>,
    /// There may be several.
    pub results: Vec<Type>,
    /// The `N` of `cc N`. C's is 0.
    pub convention: u32,
    /// For a call to a variadic function, how many of the arguments come before its `...`.
    pub named: Option<usize>,
}

impl Signature {
    /// A signature of C's convention.
    pub fn new(params: &[Type], results: &[Type]) -> Self {
        Self { params: params.to_vec(), results: results.to_vec(), convention: 0, named: None }
    }
}

/// How memory is accessed. [`Self::new`] is the way of a plain load or store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct Access {
    pub(super) is_unaligned: bool,
    pub(super) is_volatile: bool,
    pub(super) ordering: Option<Ordering>,
    pub(super) trap: Option<u32>,
}

impl Access {
    /// At a multiple of the type's size. It may be dropped if nothing needs it, or joined with others.
    pub const fn new() -> Self {
        Self { is_unaligned: false, is_volatile: false, ordering: None, trap: None }
    }

    /// At any address.
    pub const fn unaligned(self) -> Self {
        Self { is_unaligned: true, ..self }
    }

    /// It happens just as it is written.
    pub const fn volatile(self) -> Self {
        Self { is_volatile: true, ..self }
    }

    /// It is atomic. A type that the processor has no instruction for takes a call of `libatomic`.
    pub const fn atomic(self, ordering: Ordering) -> Self {
        Self { ordering: Some(ordering), ..self }
    }

    /// It may fault, and so is volatile. [`Notes::trap`](crate::notes::Notes::trap) has this code for its instructions.
    pub const fn trap(self, code: u32) -> Self {
        Self { trap: Some(code), ..self }
    }
}

/// What an atomic update makes of the old value and its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the others are named as in `Binary`")]
pub enum Update {
    /// The operand.
    Exchange,
    Add,
    Sub,
    And,
    /// The complement of `And`.
    Nand,
    Or,
    Xor,
    Smin,
    Smax,
    Umin,
    Umax,
}

impl Update {
    pub(super) fn update(self) -> atomic::Update {
        atomic::Update::Apply(match self {
            Self::Exchange => return atomic::Update::Exchange,
            Self::Nand => return atomic::Update::Nand,
            Self::Add => Op::Add,
            Self::Sub => Op::Sub,
            Self::And => Op::And,
            Self::Or => Op::Or,
            Self::Xor => Op::Xor,
            Self::Smin => Op::Smin,
            Self::Smax => Op::Smax,
            Self::Umin => Op::Umin,
            Self::Umax => Op::Umax,
        })
    }
}

/// Declares public enums of operations, each variant with the operation of the IR that it stands for.
macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident = $op:ident)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "they are named as in LLVM IR")]
        pub enum $name { $($variant,)* }

        impl $name {
            pub(super) fn op(self) -> Op {
                match self { $(Self::$variant => Op::$op,)* }
            }
        }
    )*};
}

operations! {
    /// Arithmetic on two values of one type. Integers wrap, but for the `Sat` kinds.
    ///
    /// `Smulh` and `Umulh` give the upper half of the product. A shift by the width or more may give anything. A
    /// division by zero, or of the least integer by -1, may do anything.
    Binary {
        Add = Add Sub = Sub Mul = Mul Sdiv = Sdiv Udiv = Udiv Srem = Srem Urem = Urem And = And Or = Or Xor = Xor
        Shl = Shl Lshr = Lshr Ashr = Ashr Rotl = Rotl Rotr = Rotr Smin = Smin Smax = Smax Umin = Umin Umax = Umax
        Fadd = Fadd Fsub = Fsub Fmul = Fmul Fdiv = Fdiv Frem = Frem Copysign = Copysign
        Smulh = Smulh Umulh = Umulh SaddSat = SaddSat UaddSat = UaddSat SsubSat = SsubSat UsubSat = UsubSat
        Minnum = Minnum Maxnum = Maxnum Minimum = Minimum Maximum = Maximum
    }
    /// Arithmetic on one value.
    Unary {
        Abs = Abs Ctpop = Ctpop Ctlz = Ctlz Cttz = Cttz
        Fneg = Fneg Fabs = Fabs Sqrt = Sqrt Floor = Floor Ceil = Ceil
        Bswap = Bswap Bitreverse = Bitreverse Ftrunc = Ftrunc Round = Round Roundeven = Roundeven
    }
    /// A test on two values of one type: of integers, of floats, or whether arithmetic overflows.
    Compare {
        Eq = IcmpEq Ne = IcmpNe Slt = IcmpSlt Sle = IcmpSle Sgt = IcmpSgt Sge = IcmpSge
        Ult = IcmpUlt Ule = IcmpUle Ugt = IcmpUgt Uge = IcmpUge
        Oeq = FcmpOeq Une = FcmpUne Olt = FcmpOlt Ole = FcmpOle Ogt = FcmpOgt Oge = FcmpOge Uno = FcmpUno
        SaddOverflows = Saddo SsubOverflows = Ssubo SmulOverflows = Smulo
        UaddOverflows = Uaddo UsubOverflows = Usubo UmulOverflows = Umulo
        One = FcmpOne Ord = FcmpOrd Ueq = FcmpUeq
    }
    /// From one type to another.
    Convert {
        Zext = Zext Sext = Sext Trunc = Trunc Bitcast = Bitcast Fpext = Fpext Fptrunc = Fptrunc
        Fptosi = Fptosi Fptoui = Fptoui Sitofp = Sitofp Uitofp = Uitofp
    }
}
