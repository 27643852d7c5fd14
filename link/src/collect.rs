//! Leaves out the sections that nothing leads to.

use crate::elf::{SHF_GNU_RETAIN, SHT_FINI_ARRAY, SHT_INIT_ARRAY, SHT_NOTE, SHT_PREINIT_ARRAY};
use crate::frames::{Frames, is_unwind_data};
use crate::program::{Program, Reference, Section, SectionId, SymbolId};
use crate::provide::section_at_edge;
use rustc_hash::{FxHashMap, FxHashSet};

/// Whether start-up code or a loader finds it without a relocation.
fn is_found_by_kind(section: &Section<'_>) -> bool {
    let prefixes = [".ctors", ".dtors", ".init_array", ".fini_array", ".preinit_array"];
    matches!(section.kind, SHT_INIT_ARRAY | SHT_FINI_ARRAY | SHT_PREINIT_ARRAY | SHT_NOTE)
        || matches!(section.name, b".init" | b".fini")
        || prefixes.iter().any(|prefix| section.name.starts_with(prefix.as_bytes()))
}

/// A section that describes another goes with that.
pub fn drop_descriptions_of_dead(program: &mut Program<'_>) {
    for id in program.section_ids() {
        if program.sections[id].describes.is_some_and(|described| !program.sections[described].is_live) {
            program.sections[id].is_live = false;
        }
    }
}

pub fn collect(program: &mut Program<'_>, frames: &Frames, roots: &[SymbolId]) {
    let is_reached = reached(program, frames, roots);
    for (section, is_reached) in program.sections.iter_mut().zip(is_reached) {
        section.is_live &= is_reached || !section.is_loaded() || is_unwind_data(section);
    }
}

fn reached(program: &Program<'_>, frames: &Frames, roots: &[SymbolId]) -> Vec<bool> {
    let mut unwinding = FxHashMap::<SectionId, Vec<&[Reference]>>::default();
    for (function, references) in frames.needs(program) {
        unwinding.entry(function).or_default().push(references);
    }
    let walked: FxHashSet<_> = program.globals.keys().filter_map(|name| Some(section_at_edge(name)?.0)).collect();
    let mut descriptions = FxHashMap::<SectionId, Vec<SectionId>>::default();
    let mut waiting: Vec<_> = roots.iter().filter_map(|&root| program.section_of(root)).collect();
    for (id, section) in program.section_ids().zip(&program.sections) {
        let is_kept = section.is_kept || section.flags & SHF_GNU_RETAIN != 0;
        match section.describes {
            Some(described) if !is_kept => descriptions.entry(described).or_default().push(id),
            _ if is_kept || is_found_by_kind(section) || walked.contains(section.name) => waiting.push(id),
            _ => {}
        }
    }
    let mut is_reached = vec![false; program.sections.len()];
    // Many functions share one record's relocations.
    let mut followed = FxHashSet::default();
    while let Some(id) = waiting.pop() {
        let section = &program.sections[id];
        if std::mem::replace(&mut is_reached[id.0 as usize], true) || !section.is_live {
            continue;
        }
        let own = (section.is_loaded() && !is_unwind_data(section)).then_some(&section.references[..]);
        let of_records = unwinding.remove(&id).unwrap_or_default();
        let of_records = of_records.into_iter().filter(|all| !all.is_empty() && followed.insert(all.as_ptr()));
        let references = own.into_iter().chain(of_records).flatten();
        let targets = references.filter_map(|reference| program.section_of(reference.symbol));
        waiting.extend(targets.filter(|target| !is_reached[target.0 as usize]));
        waiting.extend(descriptions.remove(&id).unwrap_or_default());
    }
    is_reached
}
