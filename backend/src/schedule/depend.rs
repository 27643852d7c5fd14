//! What may pass what.

use super::node::{Access, Area, Node, Setting, Touch};
use crate::tables::Places;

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
    #[inline]
    pub fn tie(&self, earlier: &Node, later: &Node) -> Tie {
        // Flags that nothing reads may be written in any order.
        let unread = Places::of_states(!(earlier.live.states | later.live.states));
        if earlier.touch.writes.meets(later.touch.reads | (later.touch.writes - unread)) {
            return Tie::After;
        }
        let of_registers = if earlier.touch.reads.meets(later.touch.writes) { Tie::NotBefore } else { Tie::Free };
        of_registers.max(self.tie_besides_registers(&earlier.touch, &later.touch))
    }

    /// A register that both have as their base must hold the same for both.
    #[inline]
    pub fn tie_besides_registers(&self, earlier: &Touch, later: &Touch) -> Tie {
        let moves_stack = |a: &Touch, b: &Touch| a.writes.meets(self.stack_pointer) && b.access.is_some();
        let is_framing =
            earlier.is_frame_step && later.is_frame_step || moves_stack(earlier, later) || moves_stack(later, earlier);
        let of_frame = if is_framing { Tie::NotBefore } else { Tie::Free };
        match (&earlier.access, &later.access) {
            (Some(earlier), Some(later)) => of_frame.max(self.tie_in_memory(earlier, later)),
            _ => of_frame,
        }
    }

    fn tie_in_memory(&self, earlier: &Access, later: &Access) -> Tie {
        if self.is_ordered && earlier.area != Area::Private && later.area != Area::Private {
            return Tie::After;
        }
        let are_apart = match (earlier.span, later.span) {
            (Some(a), Some(b)) if a.base == b.base => a.end <= b.start || b.end <= a.start,
            _ => matches!((earlier.area, later.area), (Area::Private, Area::Shared) | (Area::Shared, Area::Private)),
        };
        match (earlier.stores, later.stores) {
            _ if are_apart => Tie::Free,
            (false, false) => Tie::Free,
            (false, true) => Tie::NotBefore,
            (true, _) if later.loads => Tie::After,
            (true, _) => Tie::InOrder,
        }
    }

    /// Whether all that an instruction does, wherever it runs, is to write registers and flags.
    pub fn is_speculable(&self, touch: &Touch) -> bool {
        let is_safe = |access: &Access| {
            let is_in_frame = access.span.is_some_and(|span| self.places(span.base).meets(self.pointers));
            !access.stores && access.area == Area::Private && is_in_frame
        };
        !touch.is_frame_step && touch.access.as_ref().is_none_or(is_safe)
    }

    /// Whether it may run on a path where it did not, and where so much is live.
    pub fn is_harmless(&self, touch: &Touch, live: Places) -> bool {
        !touch.writes.meets(live | self.always_live) && self.is_speculable(touch)
    }
}
