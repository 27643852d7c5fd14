//! The signatures that have been placed so far.
//!
//! A module has thousands of calls and few signatures, so the rules of a convention run once for each.

use crate::convention::{Assignment, Location, Passing};
use crate::ir::{Param, Signature};
use crate::tables::{Convention, Tables, Units};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// All are forgotten once there are so many, which bounds the memory of a pipeline that lives long.
const MOST_KEPT: usize = 1024;

/// A signature with its convention applied.
pub(super) struct Placement {
    pub convention: &'static Convention,
    pub is_variadic: bool,
    /// With a hidden pointer first, if the results need one.
    pub params: Vec<Param>,
    pub arguments: Assignment,
    pub result_params: Vec<Param>,
    /// `None` if the results go through the hidden pointer.
    pub results: Option<Assignment>,
    /// The registers in which the results come back, or the address of those. No convention preserves them.
    pub result_units: Units,
    /// Each argument is in one register, and so is the result if there is one.
    pub is_plain: bool,
}

impl Placement {
    /// The registers that a call may change.
    pub fn clobbers(&self) -> Units {
        !self.convention.preserved | self.result_units
    }
}

/// Whether each of the parameters is one piece, in one register, with its bits as they are.
pub(super) fn is_in_registers(params: &[Param], assignment: &Assignment) -> bool {
    assignment.stack_size == 0
        && params.iter().enumerate().all(|(index, param)| {
            let (Passing::Direct, [piece]) = assignment.of(index) else { return false };
            matches!(piece.location, Location::Reg(_)) && piece.mirror.is_none() && piece.share.is_whole(param.ty)
        })
}

#[derive(Default)]
pub(super) struct Placements {
    known: FxHashMap<Box<[u64]>, Arc<Placement>>,
    /// All that the placement depends on, for the signature that was looked for last.
    key: Vec<u64>,
}

impl Placements {
    /// `pool` has the parameters of the signature.
    pub fn find(&mut self, target: &Tables, signature: Signature, pool: &[Param]) -> Option<Arc<Placement>> {
        let Signature { convention, params, results, variadic } = signature;
        self.key.clear();
        // Each set of features has tables of its own, which never move.
        let tables = std::ptr::from_ref(target).addr() as u64;
        self.key.extend([tables, pair(convention as u32, results.len() as u32) << 1 | u64::from(variadic)]);
        for list in [results, params] {
            for param in &pool[list.range()] {
                self.key.extend_from_slice(&words_of(param));
            }
        }
        self.known.get(&self.key[..]).cloned()
    }

    /// Keeps the placement of the signature that was looked for last.
    pub fn keep(&mut self, placement: &Arc<Placement>) {
        if self.known.len() == MOST_KEPT {
            self.known.clear();
        }
        self.known.insert(self.key[..].into(), Arc::clone(placement));
    }
}

#[inline]
fn pair(high: u32, low: u32) -> u64 {
    u64::from(high) << u32::BITS | u64::from(low)
}

/// All that a convention can ask about a parameter.
#[inline]
fn words_of(param: &Param) -> [u64; 3] {
    let Param { ty, extension, by_value, align, struct_return, nest, unnamed, elements, in_array, offset, .. } = *param;
    let switches = [by_value.is_some(), struct_return, nest, unnamed, in_array];
    let flags = switches.into_iter().fold(extension as u32, |flags, switch| flags << 1 | u32::from(switch));
    [pair(ty.index() as u32, flags), pair(by_value.unwrap_or(0), align), pair(elements, offset)]
}
