//! The stack map records of a function whose frame is laid out.

use crate::stackmap::{LiveOut, Location};

/// A record whose place is a label, or once the code is encoded that with its offset.
#[derive(Clone)]
pub(crate) struct Entry<Place> {
    pub id: u64,
    pub place: Place,
    /// The size of a patch point.
    pub patch_bytes: Option<u32>,
    pub locations: Vec<Location>,
    pub live_outs: Vec<LiveOut>,
}
