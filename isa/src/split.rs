//! What the engine does by itself with an operation on an integer that no register holds.
//!
//! Such an integer is held in *parts*: one wider register, or several words. The legalizer dispatches on
//! [`Op::splitting`], and asserts that it emits only what [`Op::may_split_into`] allows. The generator's check of
//! coverage follows [`Op::needs_on_words`].

use crate::op::Op::{self, *};

/// A way to do an operation on parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Splitting {
    /// Each part is moved by itself. It serves floats too.
    Select,
    /// Each part is loaded or stored by itself. It serves floats too.
    Access,
    /// Parts are dropped, or filled with zeros or the sign.
    Resize,
    /// Each part of the result comes from those at its place.
    Bitwise,
    /// From the lowest part up, with a carry.
    Carry,
    /// As on paper.
    Multiply,
    /// By whole parts, and then within them.
    Shift,
    /// The counts of the parts are combined.
    Count,
    /// Each part is reversed, and so is their order.
    Reverse,
    /// The highest parts that differ decide.
    Compare,
    /// An odd width is rounded up to one that the library has a function for.
    Library,
}

/// What any splitting may join parts with. Every target must have these at every legal type in any case, so the check
/// of coverage does not follow them.
const GLUE: [Op; 15] = [Add, Sub, And, Or, Xor, Shl, Lshr, Ashr, Select, IcmpEq, IcmpNe, IcmpUlt, Zext, Sext, Trunc];

impl Splitting {
    /// The arithmetic that it cannot do without, other than the operation that is split.
    pub fn also_needs(self) -> &'static [Op] {
        match self {
            Self::Multiply => &[Umulh],
            _ => &[],
        }
    }

    /// What makes it shorter, and is used only where a pattern covers it.
    fn shortcuts(self) -> &'static [Op] {
        match self {
            Self::Carry => &[Uaddo],
            Self::Multiply => &[Uaddo, Smulh],
            Self::Shift => &[Fshl, Fshr],
            _ => &[],
        }
    }
}

impl Op {
    /// How the engine does it on an illegal integer. Without a way, it needs an expansion or a library call.
    pub fn splitting(self) -> Option<Splitting> {
        Some(match self {
            Select => Splitting::Select,
            Load | Store => Splitting::Access,
            Zext | Sext | Trunc => Splitting::Resize,
            And | Or | Xor => Splitting::Bitwise,
            Add | Sub => Splitting::Carry,
            Mul => Splitting::Multiply,
            Shl | Lshr | Ashr => Splitting::Shift,
            Ctpop | Ctlz | Cttz => Splitting::Count,
            Bswap | Bitreverse => Splitting::Reverse,
            _ if self.is_icmp() => Splitting::Compare,
            Sdiv | Udiv | Srem | Urem | Fptosi | Fptoui | Sitofp | Uitofp => Splitting::Library,
            _ => return None,
        })
    }

    /// What a target must be able to do on its widest legal integer, for this operation to be split.
    pub fn needs_on_words(self) -> Vec<Op> {
        match self.splitting() {
            None | Some(Splitting::Select | Splitting::Access | Splitting::Resize | Splitting::Library) => Vec::new(),
            // The top words compare as the whole does, and the lower ones, if those are equal, without a sign.
            Some(Splitting::Compare) => vec![self, self.without_sign(), IcmpEq],
            Some(splitting) => [splitting.also_needs(), &[self]].concat(),
        }
    }

    /// Whether splitting it may emit `other`. `has_pattern` says whether one covers `other` on the parts.
    pub fn may_split_into(self, other: Op, has_pattern: bool) -> bool {
        self.splitting().is_some_and(|splitting| {
            GLUE.contains(&other)
                || self.needs_on_words().contains(&other)
                || has_pattern && splitting.shortcuts().contains(&other)
        })
    }
}
