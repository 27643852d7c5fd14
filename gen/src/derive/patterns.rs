//! Gives each tree that one instruction does, and that no `Pat` matches, to the best such instruction.

use super::candidates::{Candidate, candidates};
use super::choices;
use super::taken::Taken;
use crate::claims::Typing;
use crate::claims::patterns::{is_shown, typings};
use crate::model::Model;
use crate::model::meanings::Meanings;

pub(super) fn add<'a>(model: &mut Model<'a>, meanings: &Meanings<'a>) {
    let mut all = candidates(model, meanings);
    if all.is_empty() {
        return;
    }
    let mut attempts = Vec::new();
    for (index, candidate) in all.iter().enumerate() {
        let is_tried = |typing: &Typing| !candidate.is_wider_than(typing) || candidate.serves_narrower(model);
        let tried = typings(model, &candidate.pattern.tree).into_iter().filter(is_tried);
        attempts.extend(tried.map(|typing| (index, typing)));
    }
    attempts.sort_by_cached_key(|(index, typing)| all[*index].merit(model, typing));
    let mut taken = Taken::by_description(model);
    for (index, typing) in attempts {
        if !taken.leaves_no_place(model, &all[index], &typing)
            && is_shown(model, meanings, &all[index].pattern, &typing)
        {
            let Candidate { opcode, pattern, choices, .. } = &mut all[index];
            taken.add(&pattern.tree, pattern.needs, model.instructions.record(*opcode).layer(), &typing);
            choices::add(choices, typing);
        }
    }
    for Candidate { opcode, guess, choices, .. } in all {
        for choice in choices {
            let pattern = model.sketched_pattern(opcode, &guess.sketch, &choice);
            model.patterns.add(model.instructions.record(opcode), pattern, &mut Vec::new());
        }
    }
}
