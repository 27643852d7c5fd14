//! Patterns, and the operations that they cover.

use super::matcher::{Bindings, Bound};
use crate::node::Value;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::op::Op;
use tablesmith_isa::register::ClassId;
use tablesmith_isa::template::Statement;
use tablesmith_isa::term::Term;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

pub struct Pattern {
    /// The `.td` file and line.
    pub source: &'static str,
    /// That line is an instruction's, and this is what it does.
    pub is_derived: bool,
    pub needs: FeatureSet,
    /// The class of each virtual register that it makes.
    pub temps: &'static [ClassId],
    /// Its inputs are the bindings.
    pub body: &'static [Statement<'static>],
    /// Where the value is afterwards.
    pub result: Term<'static>,
    pub also: Option<Also>,
}

/// Another operation whose value a pattern makes on the way.
pub struct Also {
    pub op: Op,
    /// The bindings that are its operands.
    pub inputs: [u8; 2],
    pub temp: u8,
}

/// Hands on a pattern that has matched, with what its names stand for.
#[inline]
pub fn bind<const COUNT: usize>(
    bindings: &mut Bindings,
    bound: [Bound; COUNT],
    pattern: &'static Pattern,
) -> Option<&'static Pattern> {
    bindings[..COUNT].copy_from_slice(&bound);
    Some(pattern)
}

/// As [`bind`], where all names stand for values.
#[inline]
pub fn bind_values<const COUNT: usize>(
    bindings: &mut Bindings,
    values: [Value; COUNT],
    pattern: &'static Pattern,
) -> Option<&'static Pattern> {
    bind(bindings, values.map(Bound::Value), pattern)
}

/// An operation of the target's own.
#[derive(PartialEq)]
pub struct Intrinsic {
    pub name: &'static str,
    pub needs: FeatureSet,
    pub result: Type,
    pub operands: &'static [Type],
}

/// What patterns cover with some features: operations, each with a result's type and those of its first operand.
pub type Covered = (FeatureSet, &'static [(Op, Type, Types)]);

/// The operations that patterns cover: for each, and each type of its result, the types of its first operand.
#[derive(Clone)]
pub struct Legality([[Types; Type::SIMPLE]; Op::COUNT]);

impl Legality {
    /// That of a function with some features.
    pub const fn of(mut groups: &[Covered], features: FeatureSet) -> Self {
        let mut table = [[Types::EMPTY; Type::SIMPLE]; Op::COUNT];
        while let [(needs, all), later @ ..] = groups {
            let mut signatures = *all;
            while let [(op, result, operands), others @ ..] = signatures
                && features.has_all(*needs)
            {
                let entry = &mut table[*op as usize][result.index()];
                *entry = entry.or(*operands);
                signatures = others;
            }
            groups = later;
        }
        Self(table)
    }

    #[inline]
    pub fn allows(&self, op: Op, result: Type, operand: Type) -> bool {
        self.0[op as usize].get(result.index()).is_some_and(|operands| operands.contains(operand))
    }
}
