//! Gives an instruction that `Replaces` another what it has not said for itself.

use crate::model::Model;
use tablesmith_isa::instruction::Upper;
use tablesmith_isa::template::{Case, Opcode, Statement};
use tablesmith_isa::term::Term;

pub(super) fn add(model: &mut Model<'_>) {
    for opcode in model.instructions.ids() {
        let Some(replaced) = model.instructions[opcode].replaces else { continue };
        let old = &model.instructions[replaced];
        let fold = |(input, cases): &(u8, Vec<_>)| {
            let cases = cases.iter().map(|case| carried_over(model, case, replaced, opcode));
            Some((*input, cases.collect::<Option<Vec<_>>>()?))
        };
        let has_same_operands = old.operands.len() == model.instructions[opcode].operands.len();
        let folds: Vec<_> = old.folds.iter().filter(|_| has_same_operands).filter_map(fold).collect();
        let upper = old.upper;
        let clobbers = old.clobbers;
        let [sets_flags, reads_flags] = [old.sets_flags, old.reads_flags];
        let new = &mut model.instructions[opcode];
        new.clobbers |= clobbers;
        new.sets_flags |= sets_flags;
        new.reads_flags |= reads_flags;
        if new.upper == Upper::Unknown {
            new.upper = upper;
        }
        if new.folds.is_empty() {
            new.folds = folds;
        }
    }
}

/// A case of one of the old instruction's folds as it serves the new one, if it can.
///
/// The case takes a tied input from the result's register. Where the tie is gone, the case must be one instruction
/// whose own replacement has no tie either, and that is given the input.
fn carried_over<'a>(model: &Model<'a>, case: &Case<'a>, old: Opcode, new: Opcode) -> Option<Case<'a>> {
    let new = &model.instructions[new];
    let pairs = model.instructions[old].operands.iter().zip(&new.operands).enumerate();
    let mut untied =
        pairs.filter(|(_, (_, new))| new.tied.is_none()).filter_map(|(at, (old, _))| Some((at, old.tied?)));
    let Some((input, result)) = untied.next() else { return Some(*case) };
    if untied.next().is_some() {
        return None;
    }
    let &[Statement::Inst(inner, terms)] = case.body else { return None };
    let (twin, replacement) =
        model.instructions.iter().find(|(_, each)| each.replaces == Some(inner) && new.needs.has_all(each.needs))?;
    let tied = model.instructions[inner].operands.iter().position(|operand| operand.tied.is_some())?;
    if terms[tied] != Term::Input(result as u8) || replacement.operands.get(tied)?.tied.is_some() {
        return None;
    }
    let terms = model.arena.alloc_slice_copy(terms);
    terms[tied] = Term::Input(input as u8);
    Some(Case { body: model.arena.alloc_slice_copy(&[Statement::Inst(twin, terms)]), ..*case })
}
