//! Shows that a claim holds for all values by rewriting alone. What the generator derives rests on this.

use super::claim::{Claim, Drafted};
use super::trial;
use rustc_hash::FxHashMap;
use tablesmith_isa::meaning::{Formula, Kind, NodeId};
use tablesmith_isa::op::Op;

/// How many choices in a row are tried both ways. One tells a NaN from a number, and each doubles the work.
const MAX_CHOICES: u32 = 1;

/// If it says no, the claim may hold all the same.
pub(super) fn is_shown(draft: Drafted<Claim>) -> bool {
    let Ok(Claim { mut formula, given, demands, .. }) = draft else { return false };
    let always = formula.truth(true);
    let all = demands.iter().fold(always, |all, demand| formula.and(all, demand.holds));
    // A claim about nothing is no reason to derive anything.
    !formula.is(given, 0) && follows(&mut formula, given, all, MAX_CHOICES)
}

/// As `is_shown`, and by counting through its values if those are few.
pub(super) fn is_shown_or_counted(draft: Drafted<Claim>) -> bool {
    draft.as_ref().ok().and_then(trial::on_all_values).map_or_else(|| is_shown(draft), |outcome| outcome.is_ok())
}

fn follows(formula: &mut Formula, fact: NodeId, goal: NodeId, choices: u32) -> bool {
    let goal = supposing(formula, fact, goal);
    if formula.is(goal, 1) {
        return true;
    }
    let mut parts = Vec::new();
    literals(formula, goal, true, &mut parts);
    choices != 0
        && parts.into_iter().all(|(part, wanted)| {
            if is_divisible(formula, part, wanted) {
                return true;
            }
            let part = if wanted { part } else { formula.not(part) };
            let is_choice = |&id: &NodeId| formula[id].kind == Kind::Int(Op::Select);
            let Some(last) = formula.needed_by(&[part]).into_iter().rfind(is_choice) else { return false };
            let test = formula[last].operands()[0];
            [test, formula.not(test)].into_iter().all(|case| follows(formula, case, part, choices - 1))
        })
}

/// Whether to have this value is to have its operands' values.
fn is_divisible(formula: &Formula, node: NodeId, value: bool) -> bool {
    match (formula[node].kind, formula[node].operands()) {
        (Kind::Int(Op::Xor), &[_, one]) => formula.is(one, 1),
        (kind, _) => kind == Kind::Int(if value { Op::And } else { Op::Or }),
    }
}

/// The nodes of one bit whose values follow from that of `node`, itself included.
fn literals(formula: &Formula, node: NodeId, value: bool, found: &mut Vec<(NodeId, bool)>) {
    if found.contains(&(node, value)) {
        return;
    }
    found.push((node, value));
    match formula[node].operands() {
        _ if !is_divisible(formula, node, value) => {}
        &[negated, _] if formula[node].kind == Kind::Int(Op::Xor) => literals(formula, negated, !value, found),
        operands => operands.iter().for_each(|&operand| literals(formula, operand, value, found)),
    }
}

/// The node that a literal keeps small, and the bits that it then needs.
fn narrowed(formula: &Formula, (test, holds): (NodeId, bool), known: &[(NodeId, bool)]) -> Option<(NodeId, u32)> {
    let is_natural = |value| {
        let denies_sign = |&(other, holds): &(NodeId, bool)| match (formula[other].kind, formula[other].operands()) {
            (Kind::Int(Op::IcmpSlt), &[own, zero]) => !holds && own == value && formula.is(zero, 0),
            _ => false,
        };
        known.iter().any(denies_sign)
    };
    let (small, greatest) = match (formula[test].kind, formula[test].operands(), holds) {
        (Kind::Int(Op::IcmpUlt), &[small, limit], true) => {
            (small, formula.as_constant(limit)?.unsigned().checked_sub(1)?)
        }
        (Kind::Int(Op::IcmpSlt), &[limit, small], false) if is_natural(small) => {
            (small, formula.as_constant(limit)?.signed().try_into().ok()?)
        }
        _ => return None,
    };
    Some((small, greatest.checked_ilog2()? + 1))
}

/// A node that equals `goal` wherever `fact` is true.
fn supposing(formula: &mut Formula, fact: NodeId, goal: NodeId) -> NodeId {
    let mut known = Vec::new();
    literals(formula, fact, true, &mut known);
    let widths: FxHashMap<_, _> = known.iter().filter_map(|&literal| narrowed(formula, literal, &known)).collect();
    let mut rewritten: FxHashMap<NodeId, NodeId> = FxHashMap::default();
    for id in formula.needed_by(&[goal]) {
        let mut new = match known.iter().find(|literal| literal.0 == id) {
            Some(&(_, value)) => formula.truth(value),
            None => formula.add(formula[id].with_operands(|operand| rewritten[&operand])),
        };
        if let Some(&width) = widths.get(&id) {
            let low = formula.slice(new, 0, width);
            new = formula.resize(Op::Zext, low, formula.bits(id));
        }
        rewritten.insert(id, new);
    }
    rewritten[&goal]
}
