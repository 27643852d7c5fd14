//! Call lowering: one routine places values by a convention's rules, and four handlers use it.

pub(crate) mod assign;
mod handlers;
mod variadic;

pub(crate) use handlers::Incoming;
