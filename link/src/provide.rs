//! The symbols that the linker defines for a program that wants them, with a script or without.

use crate::elf::STB_LOCAL;
use crate::program::{Program, SymbolId};
use rustc_hash::FxHashSet;

/// The sections whose edges start-up code knows as `__NAME_start` and `__NAME_end`.
const ARRAYS: [(&str, &str); 6] = [
    ("preinit_array", ".preinit_array"),
    ("init_array", ".init_array"),
    ("fini_array", ".fini_array"),
    ("rela_iplt", ".rela.iplt"),
    ("tdata", ".tdata"),
    ("tbss", ".tbss"),
];

#[derive(Clone, Copy)]
pub enum Edge {
    /// So many bytes after the start.
    Start(i64),
    End,
}

#[derive(Clone, Copy)]
pub enum Provided<'d> {
    /// Of the output section with this name. Those of a missing one are at the start of the image.
    Edge(&'d [u8], Edge),
    /// The address of the file's headers, or 0 if they are not loaded.
    Headers,
}

/// The section that a symbol `__start_NAME` or `__stop_NAME` is at an edge of.
pub fn section_at_edge(symbol: &[u8]) -> Option<(&[u8], Edge)> {
    let start = symbol.strip_prefix(b"__start_").map(|section| (section, Edge::Start(0)));
    start.or_else(|| Some((symbol.strip_prefix(b"__stop_")?, Edge::End)))
}

fn array_at_edge(symbol: &[u8]) -> Option<Provided<'static>> {
    let (array, edge) = str::from_utf8(symbol.strip_prefix(b"__")?).ok()?.rsplit_once('_')?;
    let section = ARRAYS.iter().find(|each| each.0 == array)?.1.as_bytes();
    match edge {
        "start" => Some(Provided::Edge(section, Edge::Start(0))),
        "end" => Some(Provided::Edge(section, Edge::End)),
        _ => None,
    }
}

/// Marks the symbols that layout will define, and says what each is.
pub fn provide<'d>(program: &mut Program<'d>) -> Vec<(SymbolId, Provided<'d>)> {
    let sections: FxHashSet<_> = program.sections.iter().filter(|each| each.is_live).map(|each| each.name).collect();
    let of_target = program.machine.language.linking.provided;
    let mut all = Vec::new();
    for id in program.symbol_ids() {
        let symbol = &program.symbols[id];
        if !symbol.is_undefined() || symbol.binding == STB_LOCAL {
            continue;
        }
        let provided = match (symbol.name, of_target.iter().find(|each| each.0.as_bytes() == symbol.name)) {
            (_, Some(&(_, section, offset))) => Some(Provided::Edge(section.as_bytes(), Edge::Start(offset))),
            (b"__ehdr_start" | b"__executable_start" | b"__dso_handle", _) => Some(Provided::Headers),
            (name, _) => match section_at_edge(name) {
                Some((section, edge)) => sections.contains(section).then_some(Provided::Edge(section, edge)),
                None => array_at_edge(name),
            },
        };
        if let Some(provided) = provided {
            program.assign_later(id);
            all.push((id, provided));
        }
    }
    all
}
