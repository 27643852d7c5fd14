//! The operations of the IR. The [catalog](crate::catalog) has the signatures of those that descriptions see.

/// The most bytes in the name of an operation.
const LONGEST_NAME: usize = 24;

/// The name of a variant in snake case, made while this crate is compiled.
struct Name {
    bytes: [u8; LONGEST_NAME],
    len: usize,
}

impl Name {
    const fn of(variant: &str) -> Self {
        let mut name = Self { bytes: [0; LONGEST_NAME], len: 0 };
        let mut letters = variant.as_bytes();
        while let [letter, later @ ..] = letters {
            if letter.is_ascii_uppercase() && name.len != 0 {
                name.bytes[name.len] = b'_';
                name.len += 1;
            }
            name.bytes[name.len] = letter.to_ascii_lowercase();
            name.len += 1;
            letters = later;
        }
        name
    }

    const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(name) => name,
            Err(_) => panic!("the name of an operation is ASCII"),
        }
    }
}

/// Each line is a number of operands, and the operations that have so many.
macro_rules! operations {
    ($($(#[$doc:meta])* $operands:literal: $($name:ident)*;)*) => {
        /// An operation. The order matters: tests such as [`Op::has_effect`] compare with the ends of ranges.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u8)]
        #[doc(hidden)]
        pub enum Op { $($($name,)*)* }

        impl Op {
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];
            pub const COUNT: usize = Self::ALL.len();
            const OPERANDS: &[u8] = &[$($({ let _ = Self::$name; $operands },)*)*];
        }

        static NAMES: [&str; Op::COUNT] = [$($(Name::as_str(&const { Name::of(stringify!($name)) }),)*)*];
    };
}

operations! {
    /// Leaves, which stand in no block. `Inst::imm` says which one each is.
    0: Const WideConst Undef Symbol Slot Pooled;
    /// A parameter of a block, and a result of the call or the entry before it.
    0: Param Result;
    /// Another name for its operand.
    1: Alias;
    /// A value of an illegal type, which the legalizer has split into those of its list.
    0: Parts;
    /// A vector of `i1`, as its operand has it in lanes of all ones or zeros.
    1: Mask;
    2: Add Sub Mul Sdiv Udiv Srem Urem Smulh Umulh And Or Xor Shl Lshr Ashr Rotl Rotr;
    2: Smin Smax Umin Umax SaddSat UaddSat SsubSat UsubSat Scmp Ucmp;
    1: Ctpop Ctlz Cttz Bswap Bitreverse Abs;
    3: Fshl Fshr Select;
    /// Whether the arithmetic overflows.
    2: Saddo Uaddo Ssubo Usubo Smulo Umulo;
    2: IcmpEq IcmpNe IcmpSlt IcmpSle IcmpSgt IcmpSge IcmpUlt IcmpUle IcmpUgt IcmpUge;
    2: FcmpOeq FcmpOne FcmpOlt FcmpOle FcmpOgt FcmpOge FcmpOrd FcmpUeq FcmpUne FcmpUlt FcmpUle FcmpUgt FcmpUge FcmpUno;
    2: Fadd Fsub Fmul Fdiv Frem Copysign Minnum Maxnum Minimum Maximum Pow Atan2;
    /// The second operand is an `i32`, or for the last two an address.
    2: Powi Ldexp Frexp Modf;
    1: Fneg Fabs Sqrt Floor Ceil Ftrunc Rint Nearbyint Round Roundeven Sin Cos Tan Exp Exp2 Log Log2 Log10;
    1: Exp10 Asin Acos Atan Sinh Cosh Tanh;
    3: Fma Fmuladd;
    1: Zext Sext Trunc Bitcast Fpext Fptrunc Fptosi Fptoui Sitofp Uitofp;
    /// The lane is the last operand.
    2: Extractelement;
    3: Insertelement;
    /// A vector of the values in its list.
    0: BuildVector;
    1: Splat SignBits;
    2: LanesShl LanesLshr LanesAshr LanesEq LanesSgt LanesUgt LanesOeq LanesOlt LanesOle ZipLow ZipHigh UnzipEven;
    2: UnzipOdd SmulLow SmulHigh UmulLow UmulHigh;
    3: Shuffle Slide BlendLanes BlendBytes;
    2: PickBytes PickLanes;
    1: ZextLow SextLow FpextLow FptruncLow SitofpLow FptosiLow;
    1: LowHalf HighHalf;
    2: JoinHalves;
    /// The links of carry chains. In one that takes a carry, `Inst::imm` is the link before.
    1: ShlFirst LshrFirst AshrFirst;
    2: AddFirst SubFirst CmpFirst;
    1: ShlNext ShrNext;
    2: AddNext SubNext UltNext UgeNext SltNext SgeNext;
    /// An address, and the constant by which the addition that is `Inst::imm` steps it.
    2: Stepping;
    /// An intrinsic that is one instruction of the target. Its inputs are in its list.
    0: Direct;
    1: Load;
    /// Value, address.
    2: Store StoreRelease StoreSeqCst AtomicXchg AtomicAdd AtomicAnd AtomicOr AtomicXor;
    /// `Inst::imm` is its place in `Update::ALL`.
    2: AtomicUpdate;
    1: LoadAcquire LoadSeqCst;
    /// Expected, new, address.
    3: Cmpxchg;
    /// Address, buffer.
    2: CmpxchgPair;
    0: FenceAcqRel FenceSeqCst StackGuard;
    /// `Inst::imm` says which of the target's. Spare operands are constants.
    3: Intrinsic;
    /// A `Direct` that keeps its place, and whose results follow it.
    0: DirectEffect;
    /// Destination, source or byte, length.
    3: Memcpy Memmove Memset;
    /// Size. `Inst::imm` is the alignment.
    1: Alloca;
    0: StackSave;
    1: StackRestore ProbeStack;
    /// `Inst::imm` is the slot.
    0: LifetimeStart LifetimeEnd;
    0: FrameAddress ReturnAddress Barrier Trap;
    1: VaStart;
    2: VaCopy;
    /// `Inst::imm` is the call's index. The operand is the callee.
    1: Call;
    /// Defines the registers that hold the arguments, or at a landing pad the exception.
    0: Entry;
    /// Terminators.
    0: Jump Invoke Ret Unreachable;
    1: Brcond Switch Brind Tailcall;
    2: HandlerReturn;
}

impl Op {
    /// How many of `Inst::args` it uses. Blocks and lists are kept elsewhere, and do not count.
    #[inline]
    pub fn operands(self) -> usize {
        Self::OPERANDS[self as usize].into()
    }

    /// Whether it has no operands and stands in no block, as a constant does.
    #[inline]
    pub fn is_leaf(self) -> bool {
        self <= Self::Pooled
    }

    /// Whether it must run though nothing uses its value. A load may be volatile besides.
    #[inline]
    pub fn has_effect(self) -> bool {
        self >= Self::Store
    }

    /// Whether it is atomic, or a fence.
    #[inline]
    pub fn orders_memory(self) -> bool {
        use Op::*;
        let is_access = matches!(self, StoreRelease | StoreSeqCst | LoadAcquire | LoadSeqCst | Cmpxchg | CmpxchgPair);
        let is_update = matches!(self, AtomicXchg | AtomicAdd | AtomicAnd | AtomicOr | AtomicXor | AtomicUpdate);
        is_access || is_update || matches!(self, FenceAcqRel | FenceSeqCst | Barrier)
    }

    pub fn is_terminator(self) -> bool {
        self >= Self::Jump
    }

    pub fn is_icmp(self) -> bool {
        (Self::IcmpEq..=Self::IcmpUge).contains(&self)
    }

    /// Whether it tests its operands, and gives an `i1`.
    #[inline]
    pub fn is_test(self) -> bool {
        (Self::Saddo..=Self::FcmpUno).contains(&self)
    }

    /// Whether it is a link of a carry chain.
    #[inline]
    pub fn is_link(self) -> bool {
        (Self::ShlFirst..=Self::SgeNext).contains(&self)
    }

    /// Whether it is a link that comes after another.
    #[inline]
    pub fn takes_carry(self) -> bool {
        (Self::ShlNext..=Self::SgeNext).contains(&self)
    }

    /// Whether it is the last link of a comparison, which gives an `i1` and no carry.
    #[inline]
    pub fn ends_comparison(self) -> bool {
        (Self::UltNext..=Self::SgeNext).contains(&self)
    }

    /// Whether a pattern for it may have the end of a comparison as its first operand.
    #[inline]
    pub fn may_end_chain(self) -> bool {
        matches!(self, Self::Brcond | Self::Select | Self::Zext | Self::Sext)
    }

    /// Whether the engines move its constant operand to the right, so that no pattern need look on the left.
    ///
    /// These are some of the [commutative](Self::is_commutative) operations. The others keep the order of the input.
    #[inline]
    pub fn moves_constant_right(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::IcmpEq | Self::IcmpNe)
            || matches!(self, Self::AddFirst | Self::AddNext)
    }

    /// The ordered comparison of integers that gives the same answer with the operands swapped.
    pub fn mirrored(self) -> Option<Self> {
        Some(match self {
            Self::IcmpSlt => Self::IcmpSgt,
            Self::IcmpSle => Self::IcmpSge,
            Self::IcmpSgt => Self::IcmpSlt,
            Self::IcmpSge => Self::IcmpSle,
            Self::IcmpUlt => Self::IcmpUgt,
            Self::IcmpUle => Self::IcmpUge,
            Self::IcmpUgt => Self::IcmpUlt,
            Self::IcmpUge => Self::IcmpUle,
            _ => return None,
        })
    }

    /// The unsigned twin of a signed comparison, or else itself.
    pub fn without_sign(self) -> Self {
        match self {
            Self::IcmpSlt => Self::IcmpUlt,
            Self::IcmpSle => Self::IcmpUle,
            Self::IcmpSgt => Self::IcmpUgt,
            Self::IcmpSge => Self::IcmpUge,
            _ => self,
        }
    }

    /// Whether it changes the width of an integer.
    pub fn is_resize(self) -> bool {
        matches!(self, Self::Zext | Self::Sext | Self::Trunc)
    }

    /// The conversion of a vector's first lanes that does to each what this one does.
    pub fn on_low_lanes(self) -> Option<Self> {
        Self::ON_LOW_LANES.iter().find(|pair| pair.0 == self).map(|pair| pair.1)
    }

    /// The reverse of [`Self::on_low_lanes`].
    pub fn on_each_low_lane(self) -> Option<Self> {
        Self::ON_LOW_LANES.iter().find(|pair| pair.1 == self).map(|pair| pair.0)
    }

    const ON_LOW_LANES: [(Self, Self); 6] = [
        (Self::Zext, Self::ZextLow),
        (Self::Sext, Self::SextLow),
        (Self::Fpext, Self::FpextLow),
        (Self::Fptrunc, Self::FptruncLow),
        (Self::Sitofp, Self::SitofpLow),
        (Self::Fptosi, Self::FptosiLow),
    ];

    /// For a product of half the lanes of two vectors: how it extends them, and whether they are the high half.
    pub fn as_long_product(self) -> Option<(Self, bool)> {
        match self {
            Self::SmulLow | Self::SmulHigh => Some((Self::Sext, self == Self::SmulHigh)),
            Self::UmulLow | Self::UmulHigh => Some((Self::Zext, self == Self::UmulHigh)),
            _ => None,
        }
    }

    /// Its name in the prelude, in dumps and in messages.
    pub fn name(self) -> &'static str {
        NAMES[self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|op| op.name() == name)
    }
}
