//! What may pass what.

use super::mask::Mask;
use super::node::Node;
use super::setting::Setting;
use super::touch::{Deeds, Touch};

/// How an instruction is tied to an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tie {
    Free,
    /// They may be in one bundle, whose members all read before any writes.
    NotBefore,
    /// They may be in one bundle if that keeps their order.
    InOrder,
    After,
}

impl Setting<'_> {
    #[inline(always)]
    pub fn tie(&self, earlier: &Node, later: &Node) -> Tie {
        if earlier.touch.writes.meets(later.touch.reads) {
            return Tie::After;
        }
        let twice = earlier.touch.writes & later.touch.writes;
        // Flags that nothing reads may be written in any order.
        if twice != Mask::NONE
            && twice.meets((Mask::ALL - self.profiles.numbering.all_states) | earlier.live | later.live)
        {
            return Tie::After;
        }
        let of_registers = if earlier.touch.reads.meets(later.touch.writes) { Tie::NotBefore } else { Tie::Free };
        match earlier.touch.deeds.meets(self.rivals.of(later.touch.deeds)) {
            true => of_registers.max(self.tie_besides_registers(&earlier.touch, &later.touch)),
            false => of_registers,
        }
    }

    /// A register that both have as their base must hold the same for both.
    #[inline]
    pub fn tie_besides_registers(&self, earlier: &Touch, later: &Touch) -> Tie {
        let accesses = |touch: &Touch| touch.deeds.meets(Deeds::ACCESSES);
        let moves_stack = |a: &Touch, b: &Touch| a.deeds.meets(Deeds::MOVES_STACK) && accesses(b);
        let is_framing = (earlier.deeds & later.deeds).meets(Deeds::STEPS_FRAME)
            || moves_stack(earlier, later)
            || moves_stack(later, earlier);
        let of_frame = if is_framing { Tie::NotBefore } else { Tie::Free };
        if accesses(earlier) && accesses(later) { of_frame.max(self.tie_in_memory(earlier, later)) } else { of_frame }
    }

    #[inline]
    fn tie_in_memory(&self, earlier: &Touch, later: &Touch) -> Tie {
        let common = earlier.deeds & later.deeds;
        if self.is_ordered && common.meets(Deeds::IN_SHARED) {
            return Tie::After;
        }
        let are_apart = match (earlier.span, later.span) {
            (Some(a), Some(b)) if a.base == b.base => a.ends_before(b) || b.ends_before(a),
            _ => !common.meets(Deeds::IN_EITHER),
        };
        match (earlier.deeds.meets(Deeds::STORES), later.deeds.meets(Deeds::STORES)) {
            _ if are_apart => Tie::Free,
            (false, false) => Tie::Free,
            (false, true) => Tie::NotBefore,
            (true, _) if later.deeds.meets(Deeds::LOADS) => Tie::After,
            (true, _) => Tie::InOrder,
        }
    }

    /// Whether all that an instruction does, wherever it runs, is to write registers and flags.
    #[inline]
    pub fn is_speculable(&self, touch: &Touch) -> bool {
        let is_in_frame = || touch.span.is_some_and(|span| self.mask(span.base).meets(self.pointers));
        touch.deeds == Deeds::NONE || touch.deeds == Deeds::LOADS | Deeds::IN_PRIVATE && is_in_frame()
    }

    /// Whether it may run on a path where it did not, and where so much is live.
    #[inline]
    pub fn is_harmless(&self, touch: &Touch, live: Mask) -> bool {
        !touch.writes.meets(live | self.always_live) && self.is_speculable(touch)
    }
}
