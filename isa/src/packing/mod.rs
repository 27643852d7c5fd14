//! From the members of a bundle to its bytes.
//!
//! In go instructions in the order of a text. Out come words in the order of their slots, with their fixups.
//!
//! Each member is encoded once, as an [`item`], whose word has a [`sort`]. The sorts alone decide the [`seating`]. The
//! [`writer`] tries the [`derived`] items that would save a word. A compiler meets the same members again and again, so
//! all of those are remembered.
//!
//! What must hold:
//! - Members that break a rule of the description are refused, whether or not they could be written.
//! - Replacing members by shorter ones is tried, and never needed for what could be written without it.

mod derived;
mod few;
mod item;
mod member;
mod order;
mod packer;
mod rules;
mod seating;
mod sort;
mod substitute;
mod variant;
mod writer;

pub use few::Few;
pub use item::{Item, ItemId, Naming, Seat};
pub use member::{Borrowed, Member, Refusal};
#[cfg(feature = "reverse")]
pub(crate) use order::arrange;
pub use packer::{Packed, Packer};
#[cfg(feature = "reverse")]
pub(crate) use rules::{check_company, check_registers, result};
pub use variant::{Acted, Scope, Test, Variants, Wish, acted};
