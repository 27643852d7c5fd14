//! Chooses the bits that a table of the map goes by.

use super::ways::{Cube, Units};
use crate::report::diagram::{ones, runs};
use std::collections::BTreeSet;

/// A table has at most 256 cells.
const MAX_BITS: u32 = 8;
/// Fields that are apart share a table only while that stays small.
const MAX_JOINED_BITS: u32 = 6;
/// Bits that only some instructions fix put the others in every cell, so few are taken at once.
const MAX_PARTIAL_BITS: u32 = 4;

/// The bits that best tell some cubes apart, if any do. Each cube has only the bits that are still open, and some.
pub(super) fn telling(units: Units, cubes: &[Cube]) -> Option<u128> {
    let common = cubes.iter().fold(u128::MAX, |all, cube| all & cube.mask);
    let differing = cubes.iter().fold(0, |all, cube| all | cube.value ^ cubes[0].value) & common;
    if differing == 0 {
        return partial(units, cubes);
    }
    let unit = units.around(differing.trailing_zeros());
    // A byte stays whole although a few instructions have a register in it.
    let whole = cubes.iter().filter(|cube| cube.mask & unit == unit).count();
    if units.size == 1 && 4 * whole >= 3 * cubes.len() {
        return Some(unit);
    }
    let variety = |bits: &u128| cubes.iter().map(|cube| cube.value & bits).collect::<BTreeSet<_>>().len();
    let best_part = |(lowest, length): (u32, u32)| {
        let width = length.min(MAX_BITS);
        (lowest..=lowest + length - width).map(|start| ones(start, width)).max_by_key(variety)
    };
    let mut fields: Vec<_> = runs(common & unit).into_iter().filter_map(best_part).collect();
    fields.retain(|field| field & differing != 0);
    fields.sort_by_cached_key(|field| std::cmp::Reverse(variety(field)));
    fields
        .into_iter()
        .reduce(|all, field| if (all | field).count_ones() <= MAX_JOINED_BITS { all | field } else { all })
}

/// The same among the bits that not all of the cubes fix.
fn partial(units: Units, cubes: &[Cube]) -> Option<u128> {
    let fixing = |bit: u32| cubes.iter().filter(move |cube| cube.mask >> bit & 1 != 0);
    let balance = |bit: u32| {
        let set = fixing(bit).filter(|cube| cube.value >> bit & 1 != 0).count();
        set.min(fixing(bit).count() - set)
    };
    let any = cubes.iter().fold(0, |all, cube| all | cube.mask);
    let fixed = || (0..u128::BITS).filter(|bit| any >> bit & 1 != 0);
    let unit = units.around(fixed().find(|&bit| balance(bit) > 0)?);
    let best = fixed().filter(|bit| unit >> bit & 1 != 0).max_by_key(|&bit| balance(bit))?;
    let alike = fixing(best).fold(unit, |all, cube| all & cube.mask);
    let (lowest, length) = runs(alike).into_iter().find(|&(lowest, _)| lowest <= best)?;
    let width = length.min(MAX_PARTIAL_BITS);
    Some(ones((best + 1).saturating_sub(width).max(lowest), width))
}

/// The first field that all of some cubes fix. Where they agree on it, its other values are free.
pub(super) fn shared(units: Units, cubes: &[Cube]) -> Option<u128> {
    let common = cubes.iter().map(|cube| cube.mask).reduce(|all, mask| all & mask).filter(|&common| common != 0)?;
    let (lowest, length) = *runs(common & units.around(common.trailing_zeros())).first()?;
    Some(ones(lowest + length.saturating_sub(MAX_BITS), length.min(MAX_BITS)))
}
