//! The rules by which a debugger unwinds a function that has no unwind data.
//!
//! Rules among the instructions keep some from being joined or moved, so these wait in the trace instead. Each is tied
//! to the instruction before it, and each label to all that holds there.

use crate::mir::trace::{Item, Trace, Unwinding};
use crate::mir::{Function, Operand};
use rustc_hash::FxHashMap;
use tablesmith_mc::unwind::Rule;

/// Appends what an unwinder must be told, to get from one state to another.
fn add_differences(old: &Unwinding, new: &Unwinding, mut add: impl FnMut(Rule)) {
    if let Some((register, offset)) = new.cfa.filter(|_| old.cfa != new.cfa) {
        add(Rule::CfaIs(register, offset));
    }
    for &(register, _) in old.saved.iter().filter(|old| new.saved.iter().all(|new| new.0 != old.0)) {
        add(Rule::Restored(register));
    }
    for &(register, offset) in new.saved.iter().filter(|new| !old.saved.contains(new)) {
        add(Rule::Saved(register, offset));
    }
}

/// The rules of a function, each with the step from which it holds.
pub(super) fn rules(function: &Function) -> Vec<(u32, Rule)> {
    let trace: &Trace = &function.trace;
    let members =
        |step: u32| trace.steps.get(step as usize).map_or(&[][..], |step| &trace.members[step.members.range()]);
    // A copy in a delay slot has its effect at the label that the branch leads to.
    let mut of_copies = FxHashMap::default();
    for bundle in trace.steps.iter().map(|step| &trace.members[step.members.range()]) {
        let copy = bundle.iter().map(|member| trace.point(member.at)).find(|point| point.is_copy);
        for operand in bundle.iter().flat_map(|member| function.operands_of(member)) {
            if let (&Operand::Label(label), Some(copy)) = (operand, copy) {
                of_copies.insert(label, copy);
            }
        }
    }
    let at_labels: FxHashMap<_, _> = trace.label_states.iter().copied().collect();
    let mut rules = Vec::new();
    let mut told = Unwinding::default();
    let mut state = trace.states[0].clone();
    for &item in &trace.items {
        match item {
            Item::Label(label) => match (at_labels.get(&label), of_copies.get(&label)) {
                (Some(&known), _) => state.clone_from(&trace.states[known as usize]),
                (None, Some(&copy)) => state.apply(trace.rules_after(copy)),
                (None, None) => {}
            },
            Item::Step(step) => {
                add_differences(&told, &state, |rule| rules.push((step, rule)));
                told.clone_from(&state);
                // What stands in for an instruction ends with the last that has its point.
                let is_last = |at| members(step + 1).iter().all(|next| next.at != at);
                let points =
                    members(step).iter().filter(|member| is_last(member.at)).map(|member| trace.point(member.at));
                points.filter(|point| !point.is_copy).for_each(|point| state.apply(trace.rules_after(point)));
            }
        }
    }
    rules
}
