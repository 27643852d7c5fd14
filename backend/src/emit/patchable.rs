//! The addresses of the no-ops that a tracer may patch, in a section of which the linker keeps what it keeps of code.

use super::compiled::Compiled;
use crate::ir::data::DataWriter;
use crate::ir::module::{Definition, Global, GlobalId, Linkage, Module};
use crate::ir::names::Stem;
use crate::tables::Tables;

const SECTION: &str = "__patchable_function_entries";

pub(crate) fn add_entries(module: &mut Module<'_>, functions: &[(GlobalId, Compiled)], target: &Tables) {
    let size = target.pointer.bytes();
    for &(id, ref compiled) in functions {
        let Some(offset) = compiled.patchable else { continue };
        let Global { at, ref comdat, ref kept_group, ref patch_section, .. } = module.globals[id];
        let comdat = comdat.clone();
        let kept_group = kept_group.clone();
        let section = patch_section.clone().unwrap_or(SECTION.as_bytes().into());
        // The function's own name may come to stand for another object's.
        let nops = module.globals.add(Global {
            name: module.numbered(Stem::NOPS, id.0).into(),
            at,
            linkage: Linkage::Private,
            dso_local: true,
            definition: Definition::Alias(id, offset),
            ..Global::default()
        });
        let mut writer = DataWriter::default();
        writer.address(nops, size, false);
        let entry = writer.define(module, module.numbered(Stem::NOPS, nops.0), None, size);
        let entry = &mut module.globals[entry];
        *entry =
            Global { at, section: Some(section), comdat, kept_group, associated: Some(id), ..std::mem::take(entry) };
    }
}
