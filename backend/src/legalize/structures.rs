//! The interleaved accesses that a function has made, or may yet make.

use crate::ir::{BlockId, Value, Values};

/// What the rewrites of `strides.rs` remember.
#[derive(Default)]
pub(super) struct Strides {
    pub loads: Vec<Structures>,
    /// The latest long vector that was built, with its lanes.
    pub built: Option<(Value, Values)>,
}

/// An interleaved load that does the work of some plain ones.
pub(super) struct Structures {
    pub block: BlockId,
    pub plain: Values,
    pub access: Value,
    pub members: Values,
}
