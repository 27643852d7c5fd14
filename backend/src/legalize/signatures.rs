//! The signatures that have been placed so far.
//!
//! A module has thousands of calls and few signatures, so the rules of a convention run once for each.

use crate::convention::{Assignment, Location, Passing, Piece};
use crate::ir::{Param, Signature, Type};
use crate::tables::{Convention, Reg, Tables, Units};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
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

/// So many parameters and results fit a short key.
const MOST_USUAL: usize = size_of::<u64>();

/// All that a call needs of a plain placement whose values keep their types. It is small enough to copy.
#[derive(Clone, Copy)]
pub(super) struct Registers {
    /// Those past the last argument mean nothing.
    pub arguments: [Reg; MOST_USUAL],
    pub result: Option<Reg>,
    pub clobbers: Units,
}

impl Registers {
    fn of(placement: &Placement) -> Option<Self> {
        let register = |(param, piece): (&Param, &Piece)| match piece.location {
            Location::Reg(reg) if piece.ty == param.ty => Some(reg),
            _ => None,
        };
        let results = placement.results.as_ref().filter(|_| placement.is_plain && !placement.is_variadic)?;
        let mut arguments = [Reg(0); MOST_USUAL];
        for (reg, placed) in arguments.iter_mut().zip(placement.params.iter().zip(&placement.arguments.pieces)) {
            *reg = register(placed)?;
        }
        let result = match placement.result_params.first().zip(results.pieces.first()) {
            Some(placed) => Some(register(placed)?),
            None => None,
        };
        Some(Self { arguments, result, clobbers: placement.clobbers() })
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
    /// Those whose signatures have a short key, as nearly all do.
    usual: FxHashMap<ShortKey, (Arc<Placement>, Option<Registers>)>,
    others: FxHashMap<Box<[u64]>, Arc<Placement>>,
}

/// All that a placement depends on: what [`heading`] says, and a byte for each parameter.
type ShortKey = ([u64; 2], u64);

impl Placements {
    /// `pool` has the parameters of the signature.
    pub fn find(&self, target: &Tables, signature: Signature, pool: &[Param]) -> Option<Arc<Placement>> {
        match short_key(target, signature, pool) {
            Some(key) => self.usual.get(&key).map(|(placement, _)| Arc::clone(placement)),
            None => self.others.get(&long_key(target, signature, pool)[..]).cloned(),
        }
    }

    #[inline]
    pub fn find_registers(&self, target: &Tables, signature: Signature, pool: &[Param]) -> Option<Registers> {
        self.usual.get(&short_key(target, signature, pool)?)?.1
    }

    pub fn keep(&mut self, target: &Tables, signature: Signature, pool: &[Param], placement: Arc<Placement>) {
        if self.usual.len() + self.others.len() == MOST_KEPT {
            *self = Self::default();
        }
        if let Some(key) = short_key(target, signature, pool) {
            let registers = Registers::of(&placement);
            self.usual.insert(key, (placement, registers));
        } else {
            self.others.insert(long_key(target, signature, pool)[..].into(), placement);
        }
    }
}

/// What a placement depends on besides its parameters.
#[inline]
fn heading(target: &Tables, signature: Signature) -> [u64; 2] {
    // Each set of features has tables of its own, which never move.
    let tables = std::ptr::from_ref(target).addr() as u64;
    [tables, pair(signature.convention as u32, signature.results.len() as u32) << 1 | u64::from(signature.variadic)]
}

#[inline(always)]
fn short_key(target: &Tables, signature: Signature, pool: &[Param]) -> Option<ShortKey> {
    if signature.results.len() + signature.params.len() > MOST_USUAL {
        return None;
    }
    let mut bytes = 0;
    for list in [signature.results, signature.params] {
        for param in &pool[list.range()] {
            bytes = bytes << u8::BITS | u64::from(byte_of(param)?);
        }
    }
    Some((heading(target, signature), bytes))
}

/// A parameter of a simple type, with no attribute but an extension. It is never 0, as no parameter is `void`.
#[inline(always)]
fn byte_of(param: &Param) -> Option<u8> {
    const { assert!(Type::SIMPLE <= 1 << 5) };
    let Param { ty, extension, by_value, align, struct_return, nest, unnamed, elements, in_array, offset, .. } = *param;
    let is_special = by_value.is_some() || struct_return || nest || in_array || elements != 1 || offset != 0;
    let is_usual = !is_special && ty.is_simple() && align == ty.bytes();
    is_usual.then_some((ty.index() as u8) << 3 | (extension as u8) << 1 | u8::from(unnamed))
}

fn long_key(target: &Tables, signature: Signature, pool: &[Param]) -> SmallVec<[u64; 32]> {
    let mut key = SmallVec::from_slice(&heading(target, signature));
    for param in pool[signature.results.range()].iter().chain(&pool[signature.params.range()]) {
        key.extend(words_of(param));
    }
    key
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
