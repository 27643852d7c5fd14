//! Why a stream cannot be laid out.

use crate::stream::Origin;

#[derive(Debug, PartialEq)]
pub enum Error {
    /// A branch does not reach, and the description has no way round.
    OutOfReach(Origin),
    /// No encoding and no expansion fits an instruction, which is shown with its operands.
    NoEncoding(Origin, String),
    /// An instruction of a bundle would have to become several.
    ExpandsInBundle(Origin, &'static str),
    /// The members of a packet break a rule of the description.
    NoPacket(Origin),
    /// The instructions of a run that must have exactly `bytes` take more.
    Overfull { origin: Origin, bytes: u32, needed: i64 },
    /// No no-ops make up the rest of such a run.
    Unfillable { origin: Origin, bytes: u32 },
}
