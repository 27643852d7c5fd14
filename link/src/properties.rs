//! The note in which objects claim protections such as landing pads, and by which a loader turns those on.
//!
//! A claim holds for a program only if it does for all its code. So the note is kept where every object with code has
//! the same one, which needs no knowledge of what a processor's properties mean.

use crate::elf::SHF_EXECINSTR;
use crate::program::{ObjectId, Program};
use rustc_hash::FxHashMap;

pub const NOTE_NAME: &str = ".note.gnu.property";

/// Leaves out all notes but the one that holds for the program, if there is one. All code must be there already.
pub fn merge(program: &mut Program<'_>) {
    let mut notes = FxHashMap::default();
    for id in program.section_ids() {
        let section = &mut program.sections[id];
        if section.name == NOTE_NAME.as_bytes() && std::mem::take(&mut section.is_live) {
            notes.insert(section.object, id);
        }
    }
    let code = program.sections.iter().filter(|each| each.is_live && each.flags & SHF_EXECINSTR != 0 && each.size > 0);
    let (stubs, objects): (Vec<_>, Vec<_>) = code.map(|each| each.object).partition(|&own| own == ObjectId::LINKER);
    // Code that claims nothing is usual, and the program then rightly has no note.
    let Some(all) = objects.iter().map(|object| notes.get(object).copied()).collect::<Option<Vec<_>>>() else { return };
    let Some(&first) = all.first() else { return };

    let cause = match all.iter().find(|&&other| program.sections[other].bytes != program.sections[first].bytes) {
        Some(&other) => format!("{} and {} differ", program.section_name(first), program.section_name(other)),
        None if !stubs.is_empty() => "the stubs for its `ifunc`s have no landing pads".to_owned(),
        None => return program.sections[first].is_live = true,
    };
    program.warnings.push(format!("warning: the program claims no protection, since {cause}"));
}
