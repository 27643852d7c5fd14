//! The types, operations and handles that functions are built from.

use crate::ir::module::GlobalId;
use crate::ir::{self, BlockId, Op};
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

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the others are named as in LLVM IR")]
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
}

impl Type {
    /// The IR's type for it.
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
    /// Arithmetic on two values of one type. Integers wrap.
    Binary {
        Add = Add Sub = Sub Mul = Mul Sdiv = Sdiv Udiv = Udiv Srem = Srem Urem = Urem And = And Or = Or Xor = Xor
        Shl = Shl Lshr = Lshr Ashr = Ashr Rotl = Rotl Rotr = Rotr Smin = Smin Smax = Smax Umin = Umin Umax = Umax
        Fadd = Fadd Fsub = Fsub Fmul = Fmul Fdiv = Fdiv Frem = Frem Copysign = Copysign
    }
    /// Arithmetic on one value.
    Unary {
        Abs = Abs Ctpop = Ctpop Ctlz = Ctlz Cttz = Cttz
        Fneg = Fneg Fabs = Fabs Sqrt = Sqrt Floor = Floor Ceil = Ceil
    }
    /// A test on two values of one type: of integers, of floats, or whether arithmetic overflows.
    Compare {
        Eq = IcmpEq Ne = IcmpNe Slt = IcmpSlt Sle = IcmpSle Sgt = IcmpSgt Sge = IcmpSge
        Ult = IcmpUlt Ule = IcmpUle Ugt = IcmpUgt Uge = IcmpUge
        Oeq = FcmpOeq Une = FcmpUne Olt = FcmpOlt Ole = FcmpOle Ogt = FcmpOgt Oge = FcmpOge Uno = FcmpUno
        SaddOverflows = Saddo SsubOverflows = Ssubo SmulOverflows = Smulo
        UaddOverflows = Uaddo UsubOverflows = Usubo UmulOverflows = Umulo
    }
    /// From one type to another.
    Convert {
        Zext = Zext Sext = Sext Trunc = Trunc Bitcast = Bitcast Fpext = Fpext Fptrunc = Fptrunc
        Fptosi = Fptosi Fptoui = Fptoui Sitofp = Sitofp Uitofp = Uitofp
    }
}
