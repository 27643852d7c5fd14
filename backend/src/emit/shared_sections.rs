//! The sections that the source names, and that variables of several kinds share.
//!
//! They stay one section, in the source's order, since programs walk such sections from end to end.

use super::sections::{self, is_within};
use crate::error::{Result, fail};
use crate::ir::module::{Definition, Global, Linkage, Module};
use rustc_hash::FxHashMap;
use tablesmith_mc::section::Contents;

/// Gives all variables of a named section the contents that suit them all.
pub(crate) fn reconcile(module: &mut Module<'_>) -> Result<()> {
    let mut members: FxHashMap<&[u8], Members> = FxHashMap::default();
    for global in module.globals.iter() {
        let Some(name) = named_section(global) else { continue };
        let is_thread_local = global.thread_local.is_some();
        let others = members.entry(name).or_insert(Members { is_thread_local, contents: None });
        // A linker takes these names at their word.
        let is_for_threads = [".tdata", ".tbss"].iter().any(|usual| is_within(name, usual));
        if others.is_thread_local != is_thread_local || is_for_threads && !is_thread_local {
            let name = String::from_utf8_lossy(name);
            fail!(global.at, "the section `{name}` cannot hold both thread-local variables and other things");
        }
        if let Some(own) = own_contents(global) {
            others.contents = Some(others.contents.map_or(own, |contents| join(contents, own)));
        }
    }
    if members.is_empty() {
        return Ok(());
    }
    let shared = |global: &Global<'_>| own_contents(global).and(members.get(named_section(global)?)?.contents);
    let shared: Vec<_> = module.globals.iter().map(shared).collect();
    for (global, contents) in module.globals.iter_mut().zip(shared) {
        global.shared_contents = contents;
    }
    Ok(())
}

/// What is known of all in one section so far.
struct Members {
    is_thread_local: bool,
    /// Of its variables. Its functions stay in a section of their own, which the linker joins with it.
    contents: Option<Contents>,
}

fn named_section<'a>(global: &'a Global<'_>) -> Option<&'a [u8]> {
    let is_placed = matches!(global.definition, Definition::Function | Definition::Data(_));
    global.section.as_deref().filter(|_| is_placed && global.linkage != Linkage::Common)
}

/// What a loaded variable in a named section needs of it.
fn own_contents(global: &Global<'_>) -> Option<Contents> {
    global.section.as_ref()?;
    let Definition::Data(data) = &global.definition else { return None };
    Some(sections::usual(global, data, false).1).filter(|&contents| contents != Contents::UNLOADED)
}

fn join(a: Contents, b: Contents) -> Contents {
    match a {
        _ if a == b => a,
        Contents::ThreadLocal { .. } => Contents::ThreadLocal { is_zeros: false },
        _ => Contents::Writable,
    }
}
