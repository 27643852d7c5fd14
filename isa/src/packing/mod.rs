//! From the members of a bundle to its bytes.
//!
//! In go instructions in the order of a text. Out come words in the order of their slots, with their fixups.
//!
//! What must hold:
//! - Members that break a rule of the description are refused, whether or not they could be written.
//! - Replacing members by shorter ones is tried, and never needed for what could be written without it.

mod item;
mod member;
mod order;
mod packer;
mod rules;
mod seating;
mod substitute;
mod variant;

pub use item::{Few, Item, Seat};
pub use member::{Member, Refusal};
#[cfg(feature = "reverse")]
pub(crate) use order::arrange;
pub use packer::{Packed, Packer};
#[cfg(feature = "reverse")]
pub(crate) use rules::{check_company, check_registers, result};
pub use variant::{Acted, Test, Variants, Wish, acted};
