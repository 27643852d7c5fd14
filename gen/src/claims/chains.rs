//! What the links of a carry chain give, and what they leave in the carry flag.

use super::claim::{Drafted, Obstacle};
use super::processor::Processor;
use super::trees::Computed;
use crate::model::meanings::Carry;
use tablesmith_isa::meaning::core::Value;
use tablesmith_isa::meaning::{Location, NodeId};
use tablesmith_isa::op::Op::{self, *};
use tablesmith_isa::types::Type;

pub(super) struct Link {
    pub value: Computed,
    /// What the flag must be afterwards.
    pub flag: NodeId,
}

impl Processor<'_, '_> {
    fn carry(&self) -> Drafted<Carry> {
        self.meanings.carry.ok_or_else(|| Obstacle::NoMeaning("a link without a `CarryChain`".to_owned()))
    }

    /// A link whose carry comes from the flag as it is at first.
    pub fn link(&mut self, op: Op, operands: &[Computed]) -> Drafted<Link> {
        let Carry { state, inverts_borrow } = self.carry()?;
        let subtracts = matches!(op, SubFirst | CmpFirst | SubNext) || op.ends_comparison();
        let flag = self.initial_bits(Location::State(state), 1);
        let formula = &mut self.claim.formula;
        let inversion = formula.truth(subtracts && inverts_borrow);
        let carry_in = if op.takes_carry() { formula.binary(Xor, flag, inversion) } else { formula.truth(false) };
        let ty = operands[0].value.ty;
        let bits = ty.bits();
        let a = operands[0].value.lanes[0];
        let (word, carry_out) = match op {
            ShlFirst | ShlNext => {
                let kept = formula.slice(a, 0, bits - 1);
                (formula.join(kept, carry_in), formula.slice(a, bits - 1, 1))
            }
            LshrFirst | AshrFirst | ShrNext => {
                let top = if op == AshrFirst { formula.slice(a, bits - 1, 1) } else { carry_in };
                let kept = formula.slice(a, 1, bits - 1);
                (formula.join(top, kept), formula.slice(a, 0, 1))
            }
            // One more bit holds the exact result, and so is its carry, its borrow or its sign.
            _ => {
                let extend = if matches!(op, SltNext | SgeNext) { Sext } else { Zext };
                let step = if subtracts { Sub } else { Add };
                let [a, b] = [a, operands[1].value.lanes[0]].map(|each| formula.resize(extend, each, bits + 1));
                let carry_in = formula.resize(Zext, carry_in, bits + 1);
                let plain = formula.binary(step, a, b);
                let exact = formula.binary(step, plain, carry_in);
                (formula.slice(exact, 0, bits), formula.slice(exact, bits, 1))
            }
        };
        let value = match op {
            UltNext | SltNext => Value::scalar(Type::I1, carry_out),
            UgeNext | SgeNext => Value::scalar(Type::I1, formula.not(carry_out)),
            _ => Value::scalar(ty, word),
        };
        let flag = formula.binary(Xor, carry_out, inversion);
        Ok(Link { value: Computed::depending_on(&mut self.claim, value, operands), flag })
    }

    pub fn demand_carry(&mut self, expected: NodeId) {
        let Ok(Carry { state, .. }) = self.carry() else { return };
        let actual = self.own_bits(Location::State(state), 1);
        let name = self.meanings.states.name(state);
        self.claim.demand_equal(expected, actual, || format!("it leaves another carry in `{name}`"));
    }
}
