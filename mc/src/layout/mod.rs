//! From a stream to a fragment: expands macros, encodes instructions, and grows branches until all of them reach.
//!
//! In goes a [`Stream`](crate::stream::Stream) on real registers, all of whose labels are placed. Out comes a
//! [`Fragment`](crate::fragment::Fragment), and the stream is left with no macro and no branch that does not reach.
//!
//! Everything of a fixed size is encoded once. Branches and padding are *spans* between those bytes, whose sizes are
//! then relaxed together. A branch that no encoding fits is expanded, which is rare, and the stream is encoded again.
//! A branch keeps its bytes, without a look at its encoding, for as long as its distance passes no limit of that.
//!
//! Once the spans have settled, [`islands`] finds places for the values that instructions load from nearby. If that
//! moves anything, the stream is encoded and relaxed again.
//!
//! Most of the compiler's functions need none of the rare things, and take the [`shortcut`] past the stream.
//!
//! What must hold:
//! - A branch is encoded for the farthest that its label has seemed, so branches only grow and relaxation ends.
//! - Nothing comes between the instructions of a bundle, and each delay slot holds one.
//! - The fragment depends on the stream alone, not on what a [`Layout`] has done before.

mod delay;
mod error;
mod expand;
mod finish;
mod islands;
mod packets;
mod padding;
mod relax;
mod reserve;
mod shortcut;
mod state;

pub use error::Error;
pub use padding::{pad, pad_as_assembler};
pub use shortcut::Shortcut;
pub use state::{Event, Layout};
