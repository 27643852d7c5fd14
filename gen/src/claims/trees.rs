//! What operations of the IR give, and which other values would do as well.

use super::claim::{Claim, Drafted, Obstacle, Range};
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::meaning::NodeId;
use tablesmith_isa::meaning::core::{Value, makes_number, may_trap};
use tablesmith_isa::op::Op::{self, *};
use tablesmith_isa::types::Type;

/// A value of the IR.
#[derive(Clone)]
pub(super) struct Computed {
    pub value: Value,
    /// Whether it depends on a value that the IR leaves open, in any lane.
    pub is_poison: NodeId,
    /// Whether the program may stop on the way to it.
    pub may_stop: NodeId,
    /// The operation that made it, and its operands.
    origin: Option<(Op, Vec<Value>)>,
}

impl Computed {
    pub fn plain(claim: &mut Claim, value: Value) -> Self {
        let never = claim.formula.truth(false);
        Self { value, is_poison: never, may_stop: never, origin: None }
    }

    /// A value that is open where any of some others is.
    pub fn depending_on(claim: &mut Claim, value: Value, operands: &[Self]) -> Self {
        operands.iter().fold(Self::plain(claim, value), |computed, operand| Self {
            is_poison: claim.formula.or(computed.is_poison, operand.is_poison),
            may_stop: claim.formula.or(computed.may_stop, operand.may_stop),
            ..computed
        })
    }

    /// Any value of a type.
    pub fn any(claim: &mut Claim, name: String, ty: Type) -> Drafted<Self> {
        if !(1..=Int::MAX_BITS).contains(&ty.bits()) {
            return Err(Obstacle::TooLarge);
        }
        let whole = claim.variable(name, ty.bits(), Range::Edges(ty));
        let value = claim.formula.unpack(whole, ty);
        Ok(Self::plain(claim, value))
    }

    /// Where the IR leaves the value open, it is any bits.
    pub fn of(claim: &mut Claim, op: Op, name: &str, ty: Type, operands: &[Self]) -> Drafted<Self> {
        let values: Vec<_> = operands.iter().map(|operand| operand.value.clone()).collect();
        let applied = claim.formula.apply(op, ty, &values, None).filter(|_| !operands.is_empty());
        let applied = applied.ok_or_else(|| match ty.element_bits() > Int::MAX_BITS {
            true => Obstacle::TooLarge,
            false => Obstacle::NoMeaning(format!("`{name}`")),
        })?;
        let mut computed = Self::plain(claim, applied.value);
        for (lane, is_open) in computed.value.lanes.iter_mut().zip(applied.is_open) {
            if may_trap(op) {
                computed.may_stop = claim.formula.or(computed.may_stop, is_open);
            } else if !claim.formula.is(is_open, 0) {
                let any = claim.noise(ty.element_bits());
                *lane = claim.formula.select(is_open, any, *lane);
                computed.is_poison = claim.formula.or(computed.is_poison, is_open);
            }
        }
        let formula = &mut claim.formula;
        let inherited = match (op, operands) {
            (Select, [test, yes, no]) => {
                vec![test.is_poison, formula.select(test.value.lanes[0], yes.is_poison, no.is_poison)]
            }
            _ => operands.iter().map(|operand| operand.is_poison).collect(),
        };
        computed.is_poison = inherited.into_iter().fold(computed.is_poison, |any, each| formula.or(any, each));
        computed.may_stop = operands.iter().fold(computed.may_stop, |any, each| formula.or(any, each.may_stop));
        Ok(Self { origin: Some((op, values)), ..computed })
    }

    /// Leaves out of a claim the inputs for which any code is right.
    pub fn assume_defined(&self, claim: &mut Claim) {
        let is_open = claim.formula.or(self.is_poison, self.may_stop);
        let is_defined = claim.formula.not(is_open);
        claim.assume(is_defined);
        let Some((op, operands)) = &self.origin else { return };
        // The engines make these with constants in range.
        let count = operands[0].lanes.len() as i128;
        let last = operands[operands.len() - 1].lanes[0];
        let formula = &mut claim.formula;
        let facts = match op {
            Extractelement | Insertelement => vec![formula.with_number(IcmpUlt, last, count)],
            LanesShl | LanesLshr | LanesAshr => vec![formula.with_number(IcmpNe, last, 0)],
            Shuffle => (0..count as u32)
                .map(|lane| {
                    let pick = formula.slice(last, 4 * lane, 4);
                    formula.with_number(IcmpUle, pick, 2 * count - 1)
                })
                .collect(),
            _ => Vec::new(),
        };
        facts.into_iter().for_each(|fact| claim.assume(fact));
    }

    /// Whether the IR allows these bits for it.
    pub fn allows(&self, claim: &mut Claim, actual: NodeId) -> NodeId {
        let lanes = claim.formula.unpack(actual, self.value.ty).lanes;
        lanes.into_iter().enumerate().fold(claim.formula.truth(true), |all, (lane, actual)| {
            let is_same = claim.formula.equal(self.value.lanes[lane], actual);
            let is_allowed =
                self.leeway(claim, lane, actual).map_or(is_same, |leeway| claim.formula.or(is_same, leeway));
            claim.formula.and(all, is_allowed)
        })
    }

    /// Whether a lane of floats is another that the operation may give.
    fn leeway(&self, claim: &mut Claim, lane: usize, actual: NodeId) -> Option<NodeId> {
        let ty = self.value.ty.element();
        let (op, operands) = self.origin.as_ref().filter(|origin| makes_number(origin.0))?;
        let formula = &mut claim.formula;
        let scalar = |node| Value::scalar(ty, node);
        let operand = |index: usize| operands[index].lanes[lane];
        let expected = self.value.lanes[lane];
        // Any NaN is as good as another.
        let mut may_be_nan = formula.is_nan(expected)?;
        let mut is_other = formula.truth(false);
        if matches!(op, Minnum | Maxnum) {
            // Either zero will do, and a signalling NaN may spread.
            is_other = formula.apply(FcmpOeq, Type::I1, &[scalar(expected), scalar(actual)], None)?.value.lanes[0];
            for index in 0..2 {
                let signals = formula.is_signalling(operand(index))?;
                may_be_nan = formula.or(may_be_nan, signals);
            }
        } else if *op == Fmuladd {
            let product = formula.apply(Fmul, ty, &[scalar(operand(0)), scalar(operand(1))], None)?.value;
            let unfused = formula.apply(Fadd, ty, &[product, scalar(operand(2))], None)?.value.lanes[0];
            is_other = formula.equal(unfused, actual);
            let is_nan = formula.is_nan(unfused)?;
            may_be_nan = formula.or(may_be_nan, is_nan);
        }
        let is_nan = formula.is_nan(actual)?;
        let both_are_nan = formula.and(may_be_nan, is_nan);
        Some(formula.or(both_are_nan, is_other))
    }

    pub fn demand(&self, claim: &mut Claim, actual: NodeId, otherwise: &str) {
        let holds = self.allows(claim, actual);
        let expected = claim.formula.pack(&self.value);
        claim.demand(holds, Some([expected, actual]), || otherwise.to_owned());
    }
}
