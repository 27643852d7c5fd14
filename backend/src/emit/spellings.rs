//! The names that an object can hold and assembly cannot.
//!
//! An assembler has one space of names for symbols, private ones and sections, and reads only text. A symbol that no
//! other object sees gets another name, and any other is refused.

use super::sections::is_within;
use crate::error::{Result, fail};
use crate::ir::module::{Global, GlobalId, Linkage, Module};
use crate::ir::names::Stem;
use rustc_hash::FxHashSet;
use tablesmith_mc::symbol::PRIVATE_PREFIX;
use tablesmith_mc::text::can_spell;

/// The sections that the compiler or the assembler chooses. Those of single symbols have longer names.
const USUAL_SECTIONS: [&str; 19] = [
    ".text",
    ".rodata",
    ".data",
    ".bss",
    ".tdata",
    ".tbss",
    ".eh_frame",
    ".gcc_except_table",
    ".llvm_stackmaps",
    ".debug_abbrev",
    ".debug_frame",
    ".debug_info",
    ".debug_line",
    ".debug_loc",
    ".debug_loclists",
    ".debug_ranges",
    ".debug_rnglists",
    ".debug_str",
    ".note.GNU-stack",
];

pub(crate) fn fit_assembly(module: &mut Module<'_>) -> Result<()> {
    for id in misfits(module)? {
        module.globals[id].name = module.numbered(Stem::RENAMED, id.0).into();
        module.globals[id].linkage = Linkage::Private;
    }
    Ok(())
}

/// The globals that need another name.
fn misfits(module: &Module<'_>) -> Result<Vec<GlobalId>> {
    let advice = if module.needs_assembler { ", and this module has assembly" } else { "; make an object instead" };
    let mut sections = FxHashSet::default();
    // The names that are spelt as private ones without being so, less the prefix.
    let mut like_private = FxHashSet::default();
    for global in module.globals.iter() {
        if global.is_defined()
            && !global.section.iter().chain(&global.comdat).chain(&global.kept_group).all(|name| can_spell(name))
        {
            fail!(global.at, "assembly cannot spell the name of this section or COMDAT{advice}");
        }
        sections.extend(global.section.as_deref().filter(|_| global.is_defined()));
        if global.linkage != Linkage::Private {
            like_private.extend(global.name.strip_prefix(PRIVATE_PREFIX.as_bytes()));
        }
    }
    let is_taken = |global: &Global<'_>| match global.linkage {
        Linkage::Private => like_private.contains(&*global.name),
        _ => sections.contains(&*global.name) || USUAL_SECTIONS.iter().any(|usual| is_within(&global.name, usual)),
    };
    let mut misfits = Vec::new();
    for (id, global) in module.globals.ids().zip(module.globals.iter()) {
        // Even in quotes, a dot is the current place.
        let cause = if !can_spell(&global.name) || *global.name == *b"." {
            "assembly cannot spell this name"
        } else if !global.is_internal() && global.name.starts_with(PRIVATE_PREFIX.as_bytes()) {
            "an assembler would take this name for that of a private label"
        } else if is_taken(global) {
            "an assembler would take this name for that of a section"
        } else {
            continue;
        };
        if !global.is_internal() {
            fail!(global.at, "{cause}{advice}");
        }
        misfits.push(id);
    }
    Ok(misfits)
}
