//! The stack map records of a function whose frame is laid out.

use crate::stackmap::{LiveOut, Location};

/// What a record is for. The section does not say.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    StackMap,
    /// With its size.
    PatchPoint(u32),
    Statepoint,
    /// A stack map whose shadow is a jump.
    Invalidation,
}

/// A record whose place is a label, or once the code is encoded that with its offset.
#[derive(Clone)]
pub(crate) struct Entry<Place> {
    pub id: u64,
    pub place: Place,
    pub purpose: Purpose,
    pub locations: Vec<Location>,
    pub live_outs: Vec<LiveOut>,
}
