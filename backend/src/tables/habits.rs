//! What a target's patterns are good at, where the passes could put the IR in more than one way.

/// The generator reads these off the patterns. They decide only the quality of the code.
#[derive(Clone, Copy)]
pub struct Habits {
    /// An address may be a base and an index that is shifted.
    pub scales_indices: bool,
    /// A store may have a `stepping` address.
    pub steps_stores: bool,
    /// Some loads or stores have a `Pair`.
    pub pairs_accesses: bool,
    /// A product of `i64`s extends both its factors.
    pub extends_factors: bool,
    /// A shift to the left masks its operand.
    pub shifts_fields: bool,
    /// A `select` is a branch round a move, so its last operand had best be one that is not needed afterwards.
    pub branches_to_choose: bool,
}
