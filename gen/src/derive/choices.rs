//! Joins the types at which a pattern is taken into as few patterns as may be.

use crate::claims::Typing;
use tablesmith_isa::type_set::Types;

/// Some types for each variable of a tree, which go together in every way.
pub(crate) type Choice = Vec<(usize, Types)>;

/// Adds some types, as one choice with each that differs from it in one variable.
pub(crate) fn add(choices: &mut Vec<Choice>, typing: Typing) {
    let mut new: Choice = typing.into_iter().map(|(variable, ty)| (variable, Types::of(ty))).collect();
    new.sort_unstable();
    let differs_once = |a: &Choice, b: &Choice| a.iter().zip(b).filter(|(a, b)| a != b).count() == 1;
    while let Some(index) = choices.iter().position(|known| differs_once(known, &new)) {
        new.iter_mut().zip(choices.remove(index)).for_each(|(own, other)| own.1 = own.1.or(other.1));
    }
    choices.push(new);
}
