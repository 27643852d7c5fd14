//! Which statement of a script takes each input section, and in what order.

use crate::program::{Object, ObjectId, Program, SectionId};
use crate::script::glob;
use crate::script::syntax::{Order, Pattern, Script, Selection, Statement};
use std::cmp::Ordering;

pub struct Selected {
    /// The sections of each selection, as the script has those one after the other.
    pub taken: Vec<Vec<SectionId>>,
    /// Those that none takes.
    pub orphans: Vec<SectionId>,
}

/// A pattern is for a file, a member or the archive of one. `archive:member` says which.
fn names_object(pattern: &str, object: &Object<'_>) -> bool {
    let names_path = |pattern: &str| {
        let file_name = object.path.rsplit('/').next().unwrap_or_default();
        [object.path, file_name].iter().any(|name| glob::matches(pattern, name.as_bytes()))
    };
    match (pattern.split_once(':'), object.member) {
        (None, member) => names_path(pattern) || member.is_some_and(|member| glob::matches(pattern, member)),
        (Some(("", file)), member) => member.is_none() && names_path(file),
        (Some((archive, own)), Some(member)) => names_path(archive) && (own.is_empty() || glob::matches(own, member)),
        (Some(_), None) => false,
    }
}

/// The index of the first pattern of a selection that takes a section.
fn taking(selection: &Selection, name: &[u8], object: &Object<'_>) -> Option<usize> {
    let is_among = |patterns: &[String]| patterns.iter().any(|pattern| names_object(pattern, object));
    let takes = |pattern: &Pattern| glob::matches(&pattern.names, name) && !is_among(&pattern.excluded_files);
    let index = selection.patterns.iter().position(takes)?;
    (names_object(&selection.files, object) && !is_among(&selection.excluded_files)).then_some(index)
}

/// Constructors run from the lowest priority up. Those of `.ctors` run backwards, so their numbers count down.
fn priority(name: &[u8]) -> u32 {
    const LAST: u32 = 65535;
    let ending = name.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    match str::from_utf8(ending).ok().and_then(|digits| digits.parse().ok()) {
        Some(number) if name.starts_with(b".ctors") || name.starts_with(b".dtors") => LAST.saturating_sub(number),
        Some(number) => number,
        None => LAST + 1,
    }
}

/// Neighbouring patterns that sort alike are one group, and the groups keep their order.
fn sort(program: &Program<'_>, selection: &Selection, mut taken: Vec<(SectionId, usize)>) -> Vec<SectionId> {
    let groups = selection.patterns.chunk_by(|a, b| a.orders == b.orders).enumerate();
    let group_of: Vec<_> = groups.flat_map(|(index, group)| std::iter::repeat_n(index, group.len())).collect();
    taken.sort_by(|&(id, pattern), &(other_id, other)| {
        let a = &program.sections[id];
        let b = &program.sections[other_id];
        let file = |object: ObjectId| (program.objects[object].path, program.objects[object].member);
        let by_file = if selection.sorts_files { file(a.object).cmp(&file(b.object)) } else { Ordering::Equal };
        let by = |order: &Order| match order {
            Order::Name => a.name.cmp(b.name),
            Order::Alignment => b.alignment.cmp(&a.alignment),
            Order::Priority => priority(a.name).cmp(&priority(b.name)),
        };
        let by_group = by_file.then(group_of[pattern].cmp(&group_of[other]));
        selection.patterns[pattern].orders.iter().fold(by_group, |so_far, order| so_far.then_with(|| by(order)))
    });
    taken.into_iter().map(|each| each.0).collect()
}

/// It also marks the sections that the script keeps, and leaves out those that it discards.
pub fn select(program: &mut Program<'_>, script: &Script) -> Selected {
    let mut selections = Vec::new();
    for rule in script.output_rules() {
        for statement in &rule.body {
            if let Statement::Select(selection) = statement {
                selections.push((selection, rule.discards()));
            }
        }
    }
    let mut ids: Vec<_> = program.section_ids().filter(|&id| program.sections[id].is_live).collect();
    ids.sort_by_key(|&id| program.objects[program.sections[id].object].position);
    let mut taken = vec![Vec::new(); selections.len()];
    let mut orphans = Vec::new();
    for id in ids {
        let section = &mut program.sections[id];
        let object = &program.objects[section.object];
        let mut all = selections.iter().enumerate();
        match all.find_map(|(index, each)| Some((index, taking(each.0, section.name, object)?))) {
            Some((index, pattern)) => {
                let (selection, discards) = selections[index];
                section.is_kept |= selection.keeps;
                section.is_live = !discards;
                taken[index].push((id, pattern));
            }
            None => orphans.push(id),
        }
    }
    let taken = selections.iter().zip(taken).map(|(each, taken)| sort(program, each.0, taken)).collect();
    Selected { taken, orphans }
}
