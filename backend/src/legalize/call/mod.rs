//! Call lowering: one routine places values by a convention's rules, and four handlers use it.

mod incoming;
mod outgoing;
mod placement;
mod tail;
mod variadic;
