//! The operations that descriptions see, with their signatures.
//!
//! `cargo xtask reference` writes the prelude's `operations.td` from [`SECTIONS`], comments included. The order is
//! that of the records, in which the generator tries operations and lists what a target lacks.

use crate::op::Op::{self, *};
use crate::scheme::{Relation, Scheme, Slot};
use crate::type_set::Set::{self, Listed, Named, One};
use crate::type_set::Types;
use crate::type_set::{ANYFLOAT, ANYINT, ANYTYPE, ANYVECTOR, FLOATVECTOR, INTEGER, INTVECTOR};
use crate::type_set::{WIDEFLOATVECTOR, WIDEINTVECTOR, WIDEVECTOR};
use crate::types::Type;
use Form::{Binary, Conversion, Ternary, Test, Unary};
use Term::{A, B, Is, Pointer};

/// The type of a result or an operand, before a target says what its pointers are.
#[derive(Clone, Copy, PartialEq)]
pub enum Term {
    A,
    B,
    Pointer,
    Is(Type),
}

/// A signature, by the class of the prelude that gives it.
#[derive(Clone, Copy)]
pub enum Form {
    Unary(Set),
    Binary(Set),
    Ternary(Set),
    Test(Set),
    /// From the first set to the second.
    Conversion(Set, Set),
    /// With a set for each of `A` and `B` that it uses.
    Other {
        result: Term,
        operands: &'static [Term],
        variables: &'static [Set],
    },
}

/// Operations of which all the same is true.
#[derive(Clone, Copy)]
pub struct Family {
    pub ops: &'static [Op],
    pub form: Form,
    pub relation: Relation,
    /// Swapping the first two operands changes nothing.
    pub is_commutative: bool,
    /// The engine has a way to do them without any pattern.
    pub is_optional: bool,
    /// They are on registers, so they take the type of pointers too where that is not among their own.
    pub is_on_words: bool,
}

/// Families under one comment.
pub struct Section {
    pub comment: &'static str,
    /// The sets that get a name here, with `defvar`.
    pub defines: &'static [Set],
    pub families: &'static [Family],
}

const fn family(ops: &'static [Op], form: Form) -> Family {
    Family { ops, form, relation: Relation::SameLanes, is_commutative: false, is_optional: false, is_on_words: false }
}

const fn other(result: Term, operands: &'static [Term], variables: &'static [Set]) -> Form {
    Form::Other { result, operands, variables }
}

const fn section(comment: &'static str, families: &'static [Family]) -> Section {
    Section { comment, defines: &[], families }
}

impl Family {
    const fn commutative(self) -> Self {
        Self { is_commutative: true, ..self }
    }

    const fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    const fn on_words(self) -> Self {
        Self { is_on_words: true, ..self }
    }

    const fn related(self, relation: Relation) -> Self {
        Self { relation, ..self }
    }
}

const INTS: Set = Named("ints", &[ANYINT, INTVECTOR, WIDEINTVECTOR]);
const FLOATS: Set = Named("floats", &[ANYFLOAT, FLOATVECTOR, WIDEFLOATVECTOR]);
const STORABLE: Set = Named("storable", &[INTEGER, ANYFLOAT, ANYVECTOR, WIDEVECTOR]);
const VALUES: Set = Listed(&[ANYTYPE, WIDEVECTOR]);
const INT_LANES: Set = Listed(&[INTVECTOR, WIDEINTVECTOR]);
const FLOAT_LANES: Set = Listed(&[FLOATVECTOR, WIDEFLOATVECTOR]);
const VECTORS: Set = Listed(&[ANYVECTOR, WIDEVECTOR]);
/// The integers of two bytes or more, and vectors of them.
const SWAPPABLE: Set = Listed(&[
    One(Type::I16),
    One(Type::I32),
    One(Type::I64),
    One(Type::I128),
    One(Type::ANY_INT),
    One(Type::V8I16),
    One(Type::V4I32),
    One(Type::V2I64),
]);
/// What wide integers may be split into.
const WORDS: Set = Listed(&[One(Type::I32), One(Type::I64)]);
/// The integers that can hold -1, 0 and 1.
const ORDERINGS: Set = Listed(&[INTEGER, One(Type::I128), One(Type::ANY_INT)]);
/// The vectors that have up to eight lanes in 128 bits.
const SHUFFLED: Set = Listed(&[UP_TO_8_LANES, One(Type::V16I16)]);
const UP_TO_8_LANES: Set =
    Listed(&[One(Type::V8I16), One(Type::V4I32), One(Type::V2I64), One(Type::V8I32), One(Type::V4I64), FLOAT_LANES]);
const BYTES: Set = Listed(&[One(Type::V16I8), One(Type::V32I8)]);

const VOID: Term = Is(Type::VOID);
const I1: Term = Is(Type::I1);
const I32: Term = Is(Type::I32);
const I64: Term = Is(Type::I64);

#[rustfmt::skip]
pub const SECTIONS: &[Section] = &[
    Section {
        comment: "Integer arithmetic. A shift by the width or more gives anything; a rotation or a funnel shift takes \
                  its count modulo the width. `smulh` and `umulh` are the upper half of the full product; with \
                  16-bit pointers, they take `i16` too.",
        defines: &[INTS, FLOATS],
        families: &[
            family(&[Add, And, Or, Xor], Binary(INTS)).commutative(),
            family(&[Sub, Shl, Lshr, Ashr], Binary(INTS)),
            family(&[Ctpop, Ctlz, Cttz, Bitreverse], Unary(INTS)),
            family(&[Bswap], Unary(SWAPPABLE)),
            family(&[Mul], Binary(INTS)).commutative(),
            family(&[Smulh, Umulh], Binary(WORDS)).commutative().on_words(),
            family(&[Smin, Smax, Umin, Umax, SaddSat, UaddSat], Binary(INTS)).commutative(),
            family(&[Sdiv, Udiv, Srem, Urem, Rotl, Rotr, SsubSat, UsubSat], Binary(INTS)),
            family(&[Abs], Unary(INTS)),
            family(&[Fshl, Fshr], Ternary(INTS)),
        ],
    },
    section("-1, 0 or 1, as the first operand is less than, equal to or greater than the second.", &[
        family(&[Scmp, Ucmp], other(B, &[A, A], &[ANYINT, ORDERINGS])),
    ]),
    section("Whether the addition, subtraction or multiplication overflows.", &[
        family(&[Saddo, Uaddo, Ssubo, Usubo, Smulo, Umulo], Test(ANYINT)),
    ]),
    section("Comparisons. A constant is always on the right of an integer one.", &[
        family(&[IcmpEq, IcmpNe], Test(ANYINT)).commutative(),
        family(&[IcmpSlt, IcmpSle, IcmpSgt, IcmpSge, IcmpUlt, IcmpUle, IcmpUgt, IcmpUge], Test(ANYINT)),
        family(&[FcmpOeq, FcmpOne, FcmpOlt, FcmpOle, FcmpOgt, FcmpOge, FcmpOrd], Test(ANYFLOAT)),
        family(&[FcmpUeq, FcmpUne, FcmpUlt, FcmpUle, FcmpUgt, FcmpUge, FcmpUno], Test(ANYFLOAT)),
        family(&[Select], other(A, &[I1, A, A], &[VALUES])),
    ]),
    section("The links of a carry chain, which does an operation on a split integer word by word. They are on the \
             widest legal integer, even if that is `i16`. Each leaves its carry where the `CarryChain` says, and one \
             that ends in `_next` takes that of the link before. A chain is used if patterns cover all its links.\n\
             Sums and differences start at the lowest word.", &[
        family(&[AddFirst, AddNext], Binary(WORDS)).commutative().optional().on_words(),
        family(&[SubFirst, SubNext], Binary(WORDS)).optional().on_words(),
    ]),
    section("A comparison is a difference whose top link says how that compares with 0. That link may be the test of \
             a `brcond`, a `select` or an extension. `cmp_first` is a `sub_first` without a value.", &[
        family(&[CmpFirst], other(VOID, &[A, A], &[WORDS])).optional().on_words(),
        family(&[UltNext, UgeNext, SltNext, SgeNext], Test(WORDS)).optional().on_words(),
    ]),
    section("Shifts by one start at the end that the bits move away from. The carry is the bit that drops out.", &[
        family(&[ShlFirst, ShlNext, LshrFirst, AshrFirst, ShrNext], Unary(WORDS)).optional().on_words(),
    ]),
    section("Floating point. `ftrunc` is C's `trunc`, and `fmuladd` may or may not round in between.", &[
        family(&[Fadd, Fmul], Binary(FLOATS)).commutative(),
        family(&[Fsub, Fdiv, Frem, Copysign, Minnum, Maxnum, Minimum, Maximum, Pow, Atan2], Binary(FLOATS)),
        family(&[Fneg, Fabs, Sqrt, Floor, Ceil, Ftrunc, Rint, Nearbyint, Round, Roundeven], Unary(FLOATS)),
        family(&[Sin, Cos, Tan, Exp, Exp2, Log, Log2, Log10, Exp10, Asin, Acos, Atan, Sinh, Cosh, Tanh], Unary(FLOATS)),
        family(&[Powi, Ldexp], other(A, &[A, I32], &[FLOATS])),
    ]),
    section("`frexp` and `modf` store their second result at the address, as C's do.", &[
        family(&[Frexp, Modf], other(A, &[A, Pointer], &[ANYFLOAT])),
        family(&[Fma, Fmuladd], Ternary(FLOATS)),
    ]),
    section("Conversions. A `bitcast` without a pattern goes through memory.", &[
        family(&[Zext, Sext], Conversion(INTS, INTS)).related(Relation::Wider),
        family(&[Trunc], Conversion(INTS, INTS)).related(Relation::Narrower),
        family(&[Fpext], Conversion(FLOATS, FLOATS)).related(Relation::Wider),
        family(&[Fptrunc], Conversion(FLOATS, FLOATS)).related(Relation::Narrower),
        family(&[Fptosi, Fptoui], Conversion(FLOATS, INTS)),
        family(&[Sitofp, Uitofp], Conversion(INTS, FLOATS)),
        family(&[Bitcast], Conversion(VALUES, VALUES)).related(Relation::SameSize).optional(),
    ]),
    section("The lane is a constant. A pattern that takes only some lanes is not used.", &[
        family(&[Extractelement], other(B, &[A, I32], &[ANYVECTOR, ANYTYPE])).related(Relation::Element).optional(),
        family(&[Insertelement], other(A, &[A, B, I32], &[ANYVECTOR, ANYTYPE])).related(Relation::Element).optional(),
    ]),
    section("Vectors. The engine uses what a target has of these, and else goes lane by lane. Every lane of a \
             `splat` is the operand.", &[
        family(&[Splat], other(A, &[B], &[VECTORS, ANYTYPE])).related(Relation::Element).optional(),
    ]),
    section("Shifts every lane by one count, which is a constant from 1 to below the width of a lane. A pattern must \
             take all of those.", &[
        family(&[LanesShl, LanesLshr, LanesAshr], other(A, &[A, I32], &[INT_LANES])).optional(),
    ]),
    section("Each lane is all ones if the comparison holds for it, and else zero. The result has the type of the \
             operands, floats too.", &[
        family(&[LanesEq, LanesSgt, LanesUgt], Binary(INT_LANES)).optional(),
        family(&[LanesOeq, LanesOlt, LanesOle], Binary(FLOAT_LANES)).optional(),
    ]),
    section("The lanes of the low or the high halves of two vectors in turn, starting with the first's. On \
             wide vectors, these, `shuffle`, `slide` and `pick_bytes` treat each 128 bits as a vector of its own.", &[
        family(&[ZipLow, ZipHigh], Binary(VECTORS)).optional(),
    ]),
    section("The even or the odd lanes of the first vector, and then those of the second.", &[
        family(&[UnzipEven, UnzipOdd], Binary(INTVECTOR)).optional(),
    ]),
    section("The whole products of the lanes in the low or the high halves of two vectors, signed or unsigned, in \
             lanes of twice the width.", &[
        family(&[SmulLow, SmulHigh, UmulLow, UmulHigh], other(B, &[A, A], &[INTVECTOR, INTVECTOR]))
            .related(Relation::WiderLanes).commutative().optional(),
    ]),
    section("The top bit of each lane, the first lane's lowest.", &[
        family(&[SignBits], other(I32, &[A], &[INT_LANES])).optional(),
    ]),
    section("Picks lanes of two vectors of up to eight lanes. Four bits of the constant, lowest first, give each \
             lane's place in the two joined. A pattern takes the constants that its `Imm` accepts.", &[
        family(&[Shuffle], other(A, &[A, A, I64], &[SHUFFLED])).optional(),
    ]),
    section("The bytes of two vectors joined, the first lowest, from the one that a constant from 1 to 15 names.", &[
        family(&[Slide], other(A, &[A, A, I32], &[BYTES])).optional(),
    ]),
    section("Each lane is the second vector's if its bit of the constant is set, and else the first's.", &[
        family(&[BlendLanes], other(A, &[A, A, I32], &[UP_TO_8_LANES])).optional(),
    ]),
    section("Each byte is the second operand's where the first has all ones, and the third's where it has zero.", &[
        family(&[BlendBytes], Ternary(BYTES)).optional(),
    ]),
    section("Each lane of the second operand is the number of a lane of the first. For bytes, one that is negative \
             gives zero. Any other gives anything.", &[
        family(&[PickBytes], Binary(BYTES)).optional(),
        family(&[PickLanes], Binary(One(Type::V8I32))).optional(),
    ]),
    section("Conversions of as many first lanes as both vectors have. Any further lanes of the result are zero. \
             `fpext_low` takes lanes of `i16` for `half`s.", &[
        family(&[ZextLow, SextLow], Conversion(INTVECTOR, INT_LANES)).related(Relation::WiderLanes).optional(),
        family(&[FpextLow], Conversion(Listed(&[FLOATVECTOR, One(Type::V8I16)]), FLOAT_LANES))
            .related(Relation::WiderLanes).optional(),
        family(&[SitofpLow], Conversion(INTVECTOR, FLOAT_LANES)).related(Relation::WiderLanes).optional(),
        family(&[FptruncLow], Conversion(FLOAT_LANES, FLOATVECTOR)).related(Relation::NarrowerLanes).optional(),
        family(&[FptosiLow], Conversion(FLOAT_LANES, INTVECTOR)).related(Relation::NarrowerLanes).optional(),
    ]),
    section("The halves of a wide vector, and the one that has two halves, the low first. A class that holds wide \
             vectors needs these, since what has no pattern at that width is done in halves.", &[
        family(&[LowHalf, HighHalf], Conversion(WIDEVECTOR, ANYVECTOR)).related(Relation::Half).optional(),
        family(&[JoinHalves], other(A, &[B, B], &[WIDEVECTOR, ANYVECTOR])).related(Relation::Half).optional(),
    ]),
    Section {
        comment: "Memory. These need patterns: no expansion can stand for them.",
        defines: &[STORABLE],
        families: &[
            family(&[Load], other(A, &[Pointer], &[STORABLE])),
            family(&[Store], other(VOID, &[A, Pointer], &[STORABLE])),
        ],
    },
    section("`(stepping $p, 2)` is the address `$p` of an access, where the program adds that constant to it too. A \
             pattern that has it leaves the sum in the one result that it does not use.", &[
        family(&[Stepping], other(Pointer, &[Pointer, Pointer], &[])).optional(),
    ]),
    section("Short ones of a known length become loads and stores, and others library calls.", &[
        family(&[Memcpy, Memmove, Memset], other(VOID, &[Pointer], &[])),
    ]),
    section("Atomics, on aligned integers. A relaxed load or store is a plain one. All that both read and write are \
             sequentially consistent, and give the old value.\n\
             A target with threads needs the fences, and `cmpxchg` (expected, new, address) at `i32` and at the width \
             of pointers. Loads and stores without a pattern get fences round them; narrower `cmpxchg` and all \
             `atomic_*` become loops; and wider or misaligned ones call the library.", &[
        family(&[LoadAcquire, LoadSeqCst], other(A, &[Pointer], &[INTEGER])).optional(),
        family(&[StoreRelease, StoreSeqCst], other(VOID, &[A, Pointer], &[INTEGER])).optional(),
        family(&[AtomicXchg, AtomicAdd, AtomicAnd, AtomicOr, AtomicXor], other(A, &[A, Pointer], &[INTEGER]))
            .optional(),
        family(&[Cmpxchg], other(A, &[A, A, Pointer], &[INTEGER])).optional(),
    ]),
    section("A `cmpxchg` of two pointers' width, for a processor that does that without a lock. Its operands are the \
             address and a buffer, which holds the expected value and then the new one. The old value replaces the \
             expected one, and is read in one piece even if they differ. Every aligned atomic access of that width is \
             then built on it.", &[
        family(&[CmpxchgPair], other(VOID, &[Pointer, Pointer], &[])).optional(),
    ]),
    section("`fence_acq_rel` need not order an earlier store before a later load, and may be `(seq)`.", &[
        family(&[FenceAcqRel, FenceSeqCst], other(VOID, &[], &[])).optional(),
    ]),
    section("The canary of the stack protector. Without a pattern, it is read from `__stack_chk_guard`.", &[
        family(&[StackGuard], other(Pointer, &[], &[])).optional(),
    ]),
    section("Control. The last instruction of a `call` or a `tailcall` gets the convention's registers, and that of a \
             `brcond` needs an `Inverse`.", &[
        family(&[Brcond], other(VOID, &[I1, Is(Type::BLOCK)], &[])),
        family(&[Brind, Call, Tailcall], other(VOID, &[Pointer], &[])),
        family(&[Trap], other(VOID, &[], &[])),
    ]),
];

/// The family of each operation, by its number.
static FAMILIES: [Option<&Family>; Op::COUNT] = {
    let mut table = [None; Op::COUNT];
    let mut sections = SECTIONS;
    while let [section, later @ ..] = sections {
        let mut families = section.families;
        while let [family, later @ ..] = families {
            let mut ops = family.ops;
            while let [op, later @ ..] = ops {
                assert!(table[*op as usize].is_none(), "an operation is in two families");
                table[*op as usize] = Some(family);
                ops = later;
            }
            families = later;
        }
        sections = later;
    }
    table
};

impl Op {
    /// Its signature on a target with such pointers, or `None` if descriptions do not see it.
    pub fn scheme(self, pointer: Type) -> Option<Scheme> {
        let family = FAMILIES[self as usize]?;
        let scheme = |result: Term, operands: &[Term], sets: &[Set]| {
            let slot = |term: &Term| match *term {
                A => Slot::Variable(0),
                B => Slot::Variable(1),
                Pointer => Slot::Fixed(pointer),
                Is(ty) => Slot::Fixed(ty),
            };
            let variable = |index: usize| sets.get(index).unwrap_or(&One(Type::VOID)).types();
            let words = if family.is_on_words { Types::of(pointer) } else { Types::EMPTY };
            Scheme {
                result: slot(&result),
                operands: operands.iter().map(slot).collect(),
                variables: [variable(0).or(words), variable(1)],
                relation: family.relation,
            }
        };
        Some(match family.form {
            Unary(set) => scheme(A, &[A], &[set]),
            Binary(set) => scheme(A, &[A, A], &[set]),
            Ternary(set) => scheme(A, &[A, A, A], &[set]),
            Test(set) => scheme(I1, &[A, A], &[set]),
            Conversion(from, to) => scheme(B, &[A], &[from, to]),
            Form::Other { result, operands, variables } => scheme(result, operands, variables),
        })
    }

    /// Whether a pattern for it also matches with the first two operands swapped.
    #[inline]
    pub fn is_commutative(self) -> bool {
        FAMILIES[self as usize].is_some_and(|family| family.is_commutative)
    }

    /// Whether a target may have no pattern, expansion or library call for it.
    pub fn is_optional(self) -> bool {
        FAMILIES[self as usize].is_none_or(|family| family.is_optional)
    }
}
